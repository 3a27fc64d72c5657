/** Lays out a FAT16 file system of a few files, each in one piece and aligned to an ISO 9660 sector. */
import { CommandFailure } from "../handler.ts";
import { SECTOR } from "./iso9660-records.ts";
import { lengthOf, type Part, padded } from "./parts.ts";

const BLOCK = 512;
const ENTRY_BYTES = 32;
const ROOT_ENTRIES = 512;
const FIRST_CLUSTER = 2;
/** The number of clusters is what makes it FAT16. These keep clear of both limits, where readers disagree. */
const CLUSTERS = { least: 4100, most: 65_500 };
const CLUSTER_SIZES = [1, 2, 4, 8, 16].map((sectors) => sectors * SECTOR);
const FIXED_DISK = 0xf8;
const END_OF_CHAIN = 0xffff;
const Attribute = { label: 0x08, directory: 0x10, file: 0x20, longName: 0x0f };
/** The start of 2000. */
const DATE = (20 << 9) | (1 << 5) | 1;

/** Names are ASCII. A directory has room for about 20. */
export interface Tree {
  [name: string]: Tree | Part[];
}

function entry(shortName: string, attribute: number, cluster = 0, bytes = 0): Buffer {
  const record = Buffer.alloc(ENTRY_BYTES);
  record.write(shortName.padEnd(11), "latin1");
  record.writeUInt8(attribute, 11);
  record.writeUInt16LE(DATE, 24);
  record.writeUInt16LE(cluster, 26);
  record.writeUInt32LE(bytes, 28);
  return record;
}

function shortNameOf(name: string, position: number): string {
  const [, stem, extension = ""] = /^(\w{1,8})(?:\.(\w{1,3}))?$/.exec(name.toUpperCase()) ?? [];
  return (stem ?? `FILE~${position + 1}`).padEnd(8) + extension.padEnd(3);
}

/** Thirteen characters each, the last ones first. */
function longNameEntries(name: string, shortName: string): Buffer[] {
  const checksum = Buffer.from(shortName).reduce(
    (sum, byte) => (((sum & 1) << 7) + (sum >> 1) + byte) & 0xff,
    0,
  );
  const count = Math.ceil(name.length / 13);
  const text = Buffer.from(`${name}\0`.padEnd(count * 13, "\uffff"), "utf16le");
  return Array.from({ length: count }, (_, index) => {
    const own = text.subarray(index * 26);
    return Buffer.concat([
      Buffer.of((index + 1) | (index === count - 1 ? 0x40 : 0)),
      own.subarray(0, 10),
      Buffer.of(Attribute.longName, 0, checksum),
      own.subarray(10, 22),
      Buffer.of(0, 0),
      own.subarray(22, 26),
    ]);
  }).reverse();
}

function bootSector(label: string, clusterBytes: number, tableBytes: number, totalBytes: number): Buffer {
  const sector = Buffer.alloc(SECTOR);
  sector.write("\xeb\x3c\x90RACKWIRE", "latin1");
  const blocks = totalBytes / BLOCK;
  const fields: [offset: number, bytes: number, value: number][] = [
    [11, 2, BLOCK],
    [13, 1, clusterBytes / BLOCK],
    [14, 2, SECTOR / BLOCK],
    [16, 1, 2],
    [17, 2, ROOT_ENTRIES],
    blocks > 0xffff ? [32, 4, blocks] : [19, 2, blocks],
    [21, 1, FIXED_DISK],
    [22, 2, tableBytes / BLOCK],
    // A geometry, which some readers divide by.
    [24, 2, 4],
    [26, 2, 1],
    [36, 1, 0x80],
    [38, 1, 0x29],
    [510, 2, 0xaa55],
  ];
  for (const [offset, bytes, value] of fields) sector.writeUIntLE(value, offset, bytes);
  sector.write(`${label.padEnd(11)}FAT16   `, 43, "latin1");
  return sector;
}

const clustersFor = (node: Tree | Part[], clusterBytes: number): number =>
  Array.isArray(node)
    ? Math.ceil(lengthOf(node) / clusterBytes)
    : Object.values(node).reduce((sum, child) => sum + clustersFor(child, clusterBytes), 1);

export function fatImage(label: string, top: Tree): Part[] {
  const clusterBytes = CLUSTER_SIZES.find((size) => clustersFor(top, size) <= CLUSTERS.most);
  if (!clusterBytes)
    throw new CommandFailure("refused", "The kernel and the ramdisk exceed 2 GB. Give a ready ISO instead.");
  const clusters = Math.max(clustersFor(top, clusterBytes), CLUSTERS.least);
  const table = Buffer.alloc(Math.ceil(((FIRST_CLUSTER + clusters) * 2) / SECTOR) * SECTOR);
  table.writeUInt32LE(0xffffff00 + FIXED_DISK);
  const data: Part[] = [];

  const allocate = (content: Part[]): number => {
    const first = FIRST_CLUSTER + lengthOf(data) / clusterBytes;
    const end = first + clustersFor(content, clusterBytes);
    for (let at = first; at < end; at++) table.writeUInt16LE(at + 1 < end ? at + 1 : END_OF_CHAIN, at * 2);
    data.push(...padded(content, clusterBytes));
    return end > first ? first : 0;
  };
  const list = (directory: Tree, own: number): Buffer[] =>
    Object.entries(directory).flatMap(([name, node], position) => {
      const shortName = shortNameOf(name, position);
      const names = longNameEntries(name, shortName);
      if (Array.isArray(node))
        return [...names, entry(shortName, Attribute.file, allocate(node), lengthOf(node))];
      const listing = Buffer.alloc(clusterBytes);
      const cluster = allocate([listing]);
      const dots = [entry(".", Attribute.directory, cluster), entry("..", Attribute.directory, own)];
      Buffer.concat([...dots, ...list(node, cluster)]).copy(listing);
      return [...names, entry(shortName, Attribute.directory, cluster)];
    });

  const root = Buffer.concat([entry(label, Attribute.label), ...list(top, 0)], ROOT_ENTRIES * ENTRY_BYTES);
  const body = [table, table, root, ...data, { length: clusters * clusterBytes - lengthOf(data) }];
  return [bootSector(label, clusterBytes, table.length, SECTOR + lengthOf(body)), ...body];
}
