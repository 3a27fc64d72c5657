/** What makes an ISO 9660 image bootable. */
import type { BootMode } from "../../src/bridges/protocol/commands.ts";
import { descriptor, type Extent, FIRST_DESCRIPTOR } from "./iso9660-records.ts";

const PLATFORM: Record<BootMode, number> = { bios: 0, uefi: 0xef };
const ENTRY_BYTES = 32;
const BOOTABLE = 0x88;
const LAST_SECTION = 0x91;
/** isolinux loads the rest of itself. */
const BIOS_LOAD_BLOCKS = 4;

export function bootRecord(catalog: Extent): Buffer {
  const sector = descriptor(0);
  sector.write("EL TORITO SPECIFICATION", 7, "latin1");
  sector.writeUInt32LE(catalog.sector, 71);
  return sector;
}

function validationEntry(mode: BootMode): Buffer {
  const entry = Buffer.concat([Buffer.of(1, PLATFORM[mode])], ENTRY_BYTES);
  entry.writeUInt16LE(0xaa55, 30);
  entry.writeUInt16LE(-(entry.readUInt16LE(0) + 0xaa55) & 0xffff, 28);
  return entry;
}

function imageEntry(mode: BootMode, image: Extent): Buffer {
  const entry = Buffer.concat([Buffer.of(BOOTABLE)], ENTRY_BYTES);
  const blocks = mode === "bios" ? BIOS_LOAD_BLOCKS : Math.ceil(image.bytes / 512);
  // To UEFI, zero means all up to the end of the medium.
  entry.writeUInt16LE(blocks > 0xffff ? 0 : blocks, 6);
  entry.writeUInt32LE(image.sector, 8);
  return entry;
}

/** One or two images. A BIOS looks only at the first. */
export const bootCatalog = (images: [BootMode, Extent][]): Buffer =>
  Buffer.concat(
    images.flatMap(([mode, image], index) => [
      index === 0
        ? validationEntry(mode)
        : Buffer.concat([Buffer.of(LAST_SECTION, PLATFORM[mode], 1)], ENTRY_BYTES),
      imageEntry(mode, image),
    ]),
  );

/** A copy of isolinux that knows where it lies on the medium. */
export function withBootInfo(loader: Buffer, sector: number): Buffer {
  const copy = Buffer.concat([loader], Math.max(Math.ceil(loader.length / 4) * 4, 64));
  let sum = 0;
  for (let at = 64; at < copy.length; at += 4) sum = (sum + copy.readUInt32LE(at)) >>> 0;
  copy.fill(0, 8, 64);
  for (const [index, value] of [FIRST_DESCRIPTOR, sector, copy.length, sum].entries())
    copy.writeUInt32LE(value, 8 + 4 * index);
  return copy;
}
