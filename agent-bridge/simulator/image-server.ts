/** The rack's image source. Its files are a few labelled bytes, which only a simulated machine can boot. */
import { createHash } from "node:crypto";
import { inMemory, layOutIso } from "../images/iso9660.ts";
import { serveOnLoopback } from "./loopback-server.ts";

export interface RackImages {
  /** Ends with a slash, so it can be listed in the bridge's `image_sources`. */
  baseUrl: string;
  kernel: string;
  ramdisk: string;
  /** The agent, ready to boot. */
  agentIso: string;
  /** A system that runs from its ISO. */
  liveIso: string;
  disk: { url: string; sha256: string };
}

const KERNEL = "simulated-agent.kernel";
const RAMDISK = "simulated-agent.initramfs";
const DISK = "simulated-os.raw";
const AGENT_ISO = "simulated-agent.iso";
const LIVE_ISO = "simulated-live.iso";
export const AGENT_ISO_MARK = "Rackwire simulated agent, built for this rack";
const DISK_BYTES = 64 * 1024;
const BOOT_SIGNATURE = { offset: 510, value: 0xaa55 };

const sha256 = (bytes: Buffer) => createHash("sha256").update(bytes).digest("hex");

function bootableIso(content: string): Buffer {
  const loader = Buffer.from(content);
  return inMemory(
    layOutIso({ label: "SIMULATED", files: {}, boot: { bios: Buffer.alloc(64), uefi: [loader] } }),
  );
}

export async function startImageServer(port: number | undefined, onDiskDownload: () => Promise<void>) {
  const disk = Buffer.alloc(DISK_BYTES);
  disk.write("Rackwire simulated disk image: not an operating system\n");
  disk.writeUInt16LE(BOOT_SIGNATURE.value, BOOT_SIGNATURE.offset);
  const files = new Map([
    [`/${KERNEL}`, Buffer.from("Rackwire simulated kernel: not a program\n")],
    [`/${RAMDISK}`, Buffer.from("Rackwire simulated ramdisk: not a file system\n")],
    [`/${DISK}`, disk],
    [`/${AGENT_ISO}`, bootableIso(AGENT_ISO_MARK)],
    [`/${LIVE_ISO}`, bootableIso("Rackwire simulated live system")],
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
    agentIso: baseUrl + AGENT_ISO,
    liveIso: baseUrl + LIVE_ISO,
    disk: { url: baseUrl + DISK, sha256: sha256(disk) },
  };
  return { ...server, images };
}
