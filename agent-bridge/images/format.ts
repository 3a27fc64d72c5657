/** Tells what a disk image is from its first bytes, and refuses what must not reach the agent. */
import { open } from "node:fs/promises";
import { CommandFailure } from "../handler.ts";

const HEADER_BYTES = 512;
const QCOW_MAGIC = "QFI\xfb";

/** Written to a disk as they are, these would not boot. */
const CONTAINERS: [name: string, magic: string, offset?: number][] = [
  ["a VMDK image", "KDMV"],
  ["a VMDK image", "COWD"],
  ["a VMDK image", "# Disk DescriptorFile"],
  ["a VHD image", "conectix"],
  ["a VHDX image", "vhdxfile"],
  ["a VDI image", "\x7f\x10\xda\xbe", 64],
  ["a QED image", "QED\0"],
  ["a Parallels image", "WithoutFreeSpace"],
  ["a Parallels image", "WithouFreSpacExt"],
  ["a LUKS volume", "LUKS\xba\xbe"],
  ["a gzip file", "\x1f\x8b\x08"],
  ["an xz file", "\xfd7zXZ\0"],
  ["a zstd file", "\x28\xb5\x2f\xfd"],
  ["a bzip2 file", "BZh"],
  ["a zip archive", "PK\x03\x04"],
  ["a tar archive", "ustar", 257],
];

const Qcow2Feature = { corrupt: 0b10n, dataFile: 0b100n, allKnown: 0b11111n };

/** With a backing or a data file, qemu-img would copy a file of the image's choosing onto the disk. */
function qcow2Problem(header: Buffer): string | undefined {
  const version = header.readUInt32BE(4);
  if (version !== 2 && version !== 3) return `a qcow image of version ${version}`;
  if (header.readBigUInt64BE(8) !== 0n) return "a qcow2 image with a backing file";
  if (header.readUInt32BE(32) !== 0) return "an encrypted qcow2 image";
  const features = version === 3 ? header.readBigUInt64BE(72) : 0n;
  if (features & Qcow2Feature.dataFile) return "a qcow2 image with an external data file";
  if (features & Qcow2Feature.corrupt) return "a qcow2 image that is marked corrupt";
  if (features > Qcow2Feature.allKnown) return "a qcow2 image with unknown features";
  return undefined;
}

export async function detectFormat(path: string): Promise<"raw" | "qcow2"> {
  const header = Buffer.alloc(HEADER_BYTES);
  const file = await open(path);
  const { bytesRead } = await file.read(header, 0, HEADER_BYTES, 0).finally(() => file.close());
  if (bytesRead === 0) throw new CommandFailure("refused", "The image is empty. Check its URL.");
  const text = header.toString("latin1");
  const isQcow = text.startsWith(QCOW_MAGIC);
  const problem = isQcow
    ? qcow2Problem(header)
    : CONTAINERS.find(([, magic, offset]) => text.startsWith(magic, offset))?.[0];
  if (problem) {
    throw new CommandFailure(
      "refused",
      `The image is ${problem}. Unpack or convert it (qemu-img convert) to a self-contained raw or qcow2 image.`,
    );
  }
  return isQcow ? "qcow2" : "raw";
}
