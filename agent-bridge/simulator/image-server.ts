/** The rack's image source. Its files are a few labelled bytes, which only a simulated machine can boot. */
import { createHash } from "node:crypto";
import { serveOnLoopback } from "./loopback-server.ts";

export interface RackImages {
  /** Ends with a slash, so it can be listed in the bridge's `image_sources`. */
  baseUrl: string;
  kernel: string;
  ramdisk: string;
  disk: { url: string; sha256: string };
}

const KERNEL = "simulated-agent.kernel";
const RAMDISK = "simulated-agent.initramfs";
const DISK = "simulated-os.raw";
const DISK_BYTES = 64 * 1024;
const BOOT_SIGNATURE = { offset: 510, value: 0xaa55 };

const sha256 = (bytes: Buffer) => createHash("sha256").update(bytes).digest("hex");

export async function startImageServer(port: number | undefined, onDiskDownload: () => Promise<void>) {
  const disk = Buffer.alloc(DISK_BYTES);
  disk.write("Rackwire simulated disk image: not an operating system\n");
  disk.writeUInt16LE(BOOT_SIGNATURE.value, BOOT_SIGNATURE.offset);
  const files = new Map([
    [`/${KERNEL}`, Buffer.from("Rackwire simulated kernel: not a program\n")],
    [`/${RAMDISK}`, Buffer.from("Rackwire simulated ramdisk: not a file system\n")],
    [`/${DISK}`, disk],
  ]);

  const server = await serveOnLoopback({ port }, async ({ method, path }) => {
    const file = files.get(path);
    if (!file) return { status: 404 };
    if (method !== "GET" && method !== "HEAD") return { status: 405 };
    if (method === "GET" && file === disk) await onDiskDownload();
    return { status: 200, headers: { ETag: `"${sha256(file)}"` }, body: file };
  });

  const baseUrl = `${server.url}/`;
  const images: RackImages = {
    baseUrl,
    kernel: baseUrl + KERNEL,
    ramdisk: baseUrl + RAMDISK,
    disk: { url: baseUrl + DISK, sha256: sha256(disk) },
  };
  return { ...server, images };
}
