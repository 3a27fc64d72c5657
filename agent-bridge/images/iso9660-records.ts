/** The binary structures of ISO 9660 (ECMA-119), with Joliet's and Rock Ridge's additions. */

export const SECTOR = 2048;
export const FIRST_DESCRIPTOR = 16;

export interface Extent {
  sector: number;
  bytes: number;
}

const ascii = (text: string) => Buffer.from(text, "latin1");
export const ucs2 = (text: string) => Buffer.from(text, "utf16le").swap16();

type ByteOrder = "little" | "big";

function integer(value: number, bytes: number, order: ByteOrder): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntLE(value, 0, bytes);
  return order === "little" ? buffer : buffer.reverse();
}

const bothOrders = (value: number, bytes: number) =>
  Buffer.concat([integer(value, bytes, "little"), integer(value, bytes, "big")]);

function evenLength(...parts: Buffer[]): Buffer {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  return Buffer.concat(parts, length + (length % 2));
}

function systemUse(signature: string, ...data: Buffer[]): Buffer {
  const body = Buffer.concat(data);
  return Buffer.concat([ascii(signature), Buffer.of(4 + body.length, 1), body]);
}

export const rockRidge = {
  /** These two go in the root's first record, and announce the rest. */
  start: () => systemUse("SP", Buffer.of(0xbe, 0xef, 0)),
  extension: () => systemUse("ER", Buffer.of(10, 0, 0, 1), ascii("RRIP_1991A")),
  name: (name: string) => systemUse("NM", Buffer.of(0), Buffer.from(name)),
  /** Mode, links, user and group: root's, and read-only for all. */
  attributes: (isDirectory: boolean) =>
    systemUse(
      "PX",
      ...[isDirectory ? 0o40555 : 0o100444, isDirectory ? 2 : 1, 0, 0].map((n) => bothOrders(n, 4)),
    ),
};

/** The start of 2000. A fixed date makes the same files give the same image. */
const RECORD_DATE = [100, 1, 1, 0, 0, 0, 0];
const VOLUME_DATE = "2000010100000000\0";
const NO_DATE = "0000000000000000\0";

export function directoryRecord(id: Buffer, extent: Extent, isDirectory: boolean, extras: Buffer[]): Buffer {
  const fixed = evenLength(
    Buffer.of(0, 0),
    bothOrders(extent.sector, 4),
    bothOrders(extent.bytes, 4),
    Buffer.of(...RECORD_DATE, isDirectory ? 2 : 0, 0, 0),
    bothOrders(1, 2),
    Buffer.of(id.length),
    id,
  );
  const record = evenLength(fixed, ...extras);
  record.writeUInt8(record.length);
  return record;
}

export const pathTableRecord = (id: Buffer, sector: number, parentNumber: number, order: ByteOrder) =>
  evenLength(Buffer.of(id.length, 0), integer(sector, 4, order), integer(parentNumber, 2, order), id);

export function descriptor(type: number): Buffer {
  return Buffer.concat([Buffer.of(type), ascii("CD001\x01")], SECTOR);
}

export const terminator = () => descriptor(255);

export interface Volume {
  joliet: boolean;
  label: string;
  publisher: string;
  sectors: number;
  root: Extent;
  pathTables: Record<ByteOrder, Extent>;
}

export function volumeDescriptor({ joliet, label, publisher, sectors, root, pathTables }: Volume): Buffer {
  const text = (value: string, bytes: number) =>
    (joliet ? ucs2 : ascii)(value.padEnd(bytes)).subarray(0, bytes);
  const fields: [offset: number, value: Buffer][] = [
    [8, text("", 32)],
    [40, text(label, 32)],
    [80, bothOrders(sectors, 4)],
    [88, ascii(joliet ? "%/E" : "")],
    [120, bothOrders(1, 2)],
    [124, bothOrders(1, 2)],
    [128, bothOrders(SECTOR, 2)],
    [132, bothOrders(pathTables.little.bytes, 4)],
    [140, integer(pathTables.little.sector, 4, "little")],
    [148, integer(pathTables.big.sector, 4, "big")],
    [156, directoryRecord(Buffer.of(0), root, true, [])],
    [190, text("", 4 * 128)],
    [318, text(publisher, 128)],
    ...[702, 739, 776].map((offset): [number, Buffer] => [offset, text("", 37)]),
    [813, ascii(`${VOLUME_DATE}${VOLUME_DATE}${NO_DATE}${NO_DATE}\x01`)],
  ];
  const sector = descriptor(joliet ? 2 : 1);
  for (const [offset, value] of fields) value.copy(sector, offset);
  return sector;
}
