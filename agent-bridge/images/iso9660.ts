/** Builds an ISO 9660 image in memory, with Rock Ridge names for Unix and Joliet names for Windows. */
import { CommandFailure } from "../handler.ts";
import {
  directoryRecord,
  type Extent,
  pathTableRecord,
  rockRidge,
  SECTOR,
  terminator,
  ucs2,
  volumeDescriptor,
} from "./iso9660-records.ts";

const FIRST_DESCRIPTOR = 16;
/** Linux reads ahead, and reports an error if the device ends with the last file. */
const PADDING_SECTORS = 150;
const MAX_DEPTH = 8;
/** Joliet's rule for a name. */
const NAME = /^[^\p{Cc}*:;?\\]{1,64}$/u;
/** What fits in a directory record, beside the rest. */
const MAX_NAME_BYTES = 128;

type Directory = Map<string, Directory | Extent>;

/** A piece of the image. Its size is known before the sectors that it refers to are. */
type Piece = Extent & { render(): Buffer };

const piece = (render: () => Buffer): Piece => ({ sector: 0, bytes: 0, render });
const sectorsFor = (bytes: number) => Math.ceil(bytes / SECTOR);

function addFile(root: Directory, path: string, file: Extent): void {
  const refusal = (why: string) =>
    new CommandFailure("refused", `The config drive cannot hold the path ${JSON.stringify(path)}: ${why}.`);
  const names = path.split("/");
  if (names.length > MAX_DEPTH) throw refusal(`it is more than ${MAX_DEPTH} levels deep`);
  let directory = root;
  for (const [depth, name] of names.entries()) {
    if (name === "." || name === ".." || !NAME.test(name)) {
      throw refusal("it must be relative, and its names must have 1 to 64 characters and none of * : ; ? \\");
    }
    if (Math.max(Buffer.byteLength(name), ucs2(name).length) > MAX_NAME_BYTES)
      throw refusal("a name is too long");
    const isLast = depth === names.length - 1;
    const entry = directory.get(name) ?? (isLast ? file : new Map());
    if (entry instanceof Map === isLast) throw refusal("a file and a directory have the same name");
    directory.set(name, entry);
    if (entry instanceof Map) directory = entry;
  }
}

/** The plain name, which few readers show. The position keeps it unique. */
function plainId(name: string, position: number, isDirectory: boolean): Buffer {
  const stem = `${name.toUpperCase().replace(/\W/g, "_").slice(0, 20)}_${position}`;
  return Buffer.from(isDirectory ? stem : `${stem}.;1`);
}

/** A record may not cross the end of a sector. */
function packRecords(records: Buffer[]): Buffer {
  const parts = [];
  let length = 0;
  for (const record of records) {
    const room = SECTOR - (length % SECTOR);
    const gap = record.length > room ? room : 0;
    parts.push(Buffer.alloc(gap), record);
    length += gap + record.length;
  }
  return Buffer.concat(parts, sectorsFor(length) * SECTOR);
}

/** One of the image's two directory hierarchies. Both point at the same file contents. */
function hierarchy(top: Directory, joliet: boolean) {
  const record = (id: Buffer, extent: Extent, isDirectory: boolean, extras: Buffer[]) =>
    directoryRecord(id, extent, isDirectory, joliet ? [] : [...extras, rockRidge.attributes(isDirectory)]);

  function place(directory: Directory, id: Buffer, parentNumber: number, parent?: Extent) {
    const children: (() => Buffer)[] = [];
    const extent: Piece = piece(() =>
      packRecords([
        record(Buffer.of(0), extent, true, parent ? [] : [rockRidge.start(), rockRidge.extension()]),
        record(Buffer.of(1), parent ?? extent, true, []),
        ...children.map((render) => render()),
      ]),
    );
    return { directory, id, parentNumber, extent, children };
  }

  const root = place(top, Buffer.of(0), 1);
  // The list grows as it is walked, which gives the breadth-first order that path tables need.
  const placed = [root];
  for (const [index, { directory, extent, children }] of placed.entries()) {
    const entries = [...directory]
      .map(([name, entry], position) => {
        return { name, entry, id: joliet ? ucs2(name) : plainId(name, position, entry instanceof Map) };
      })
      .sort((a, b) => a.id.compare(b.id));
    for (const { name, entry, id } of entries) {
      const target = entry instanceof Map ? place(entry, id, index + 1, extent) : { extent: entry };
      if ("directory" in target) placed.push(target);
      children.push(() => record(id, target.extent, entry instanceof Map, [rockRidge.name(name)]));
    }
  }

  const pathTable = (order: "little" | "big") =>
    piece(() =>
      Buffer.concat(
        placed.map((each) => pathTableRecord(each.id, each.extent.sector, each.parentNumber, order)),
      ),
    );
  const pathTables = { little: pathTable("little"), big: pathTable("big") };
  const pieces = [pathTables.little, pathTables.big, ...placed.map(({ extent }) => extent)];
  return { joliet, root: root.extent, pathTables, pieces };
}

/** `files` maps relative paths to their text. */
export function buildIso(label: string, files: Record<string, string>): Buffer {
  const top: Directory = new Map();
  const contents = Object.entries(files).map(([path, text]) => {
    const file = piece(() => Buffer.from(text));
    addFile(top, path, file);
    return file;
  });
  const hierarchies = [hierarchy(top, false), hierarchy(top, true)];

  let sectors = FIRST_DESCRIPTOR;
  const pieces = [
    ...hierarchies.map((each) => piece(() => volumeDescriptor({ ...each, label, sectors }))),
    piece(terminator),
    ...hierarchies.flatMap((each) => each.pieces),
    ...contents,
  ];
  for (const each of pieces) {
    each.sector = sectors;
    each.bytes = each.render().length;
    sectors += sectorsFor(each.bytes);
  }
  sectors += PADDING_SECTORS;

  const image = Buffer.alloc(sectors * SECTOR);
  for (const each of pieces) each.render().copy(image, each.sector * SECTOR);
  return image;
}
