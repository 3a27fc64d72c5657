/** Lays out an ISO 9660 image, with Rock Ridge names for Unix and Joliet names for Windows. */
import { BOOT_MODES, type BootMode } from "../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../handler.ts";
import { bootCatalog, bootRecord, withBootInfo } from "./el-torito.ts";
import {
  directoryRecord,
  type Extent,
  FIRST_DESCRIPTOR,
  pathTableRecord,
  rockRidge,
  SECTOR,
  terminator,
  ucs2,
  volumeDescriptor,
} from "./iso9660-records.ts";
import { lengthOf, type Part, padded } from "./parts.ts";

/** Linux reads ahead, and reports an error if the device ends with the last file. */
const PADDING_SECTORS = 150;
const MAX_DEPTH = 8;
/** Joliet's rule for a name. */
const NAME = /^[^\p{Cc}*:;?\\]{1,64}$/u;
/** What fits in a directory record, beside the rest. */
const MAX_NAME_BYTES = 128;

type Directory = Map<string, Directory | Extent>;

/** A piece of the image. Its size is known before the sectors that it refers to are. */
type Piece = Extent & { render(): Buffer | Part[] };

const piece = (render: Piece["render"]): Piece => ({ sector: 0, bytes: 0, render });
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

export interface Iso {
  label: string;
  publisher?: string | undefined;
  /** By relative path. A file that is one aligned part of the UEFI image is not stored again. */
  files: Record<string, Part>;
  /** isolinux, and an EFI system partition. */
  boot?: { bios?: Buffer | undefined; uefi?: Part[] | undefined };
}

function bootImages({ bios, uefi }: NonNullable<Iso["boot"]>): Partial<Record<BootMode, Piece>> {
  const loader: Piece | undefined = bios && piece(() => withBootInfo(bios, loader?.sector ?? 0));
  return { ...(loader && { bios: loader }), ...(uefi && { uefi: piece(() => uefi) }) };
}

export function layOutIso({ label, publisher = "", files, boot = {} }: Iso): Part[] {
  const top: Directory = new Map();
  const images = bootImages(boot);
  const contents = Object.entries(files).flatMap(([path, part]) => {
    const index = boot.uefi?.indexOf(part) ?? -1;
    const offset = lengthOf(boot.uefi?.slice(0, index) ?? []);
    const shared = {
      bytes: part.length,
      get sector() {
        return (images.uefi?.sector ?? 0) + offset / SECTOR;
      },
    };
    const own = piece(() => [part]);
    addFile(top, path, index < 0 ? own : shared);
    return index < 0 ? [own] : [];
  });
  const hierarchies = [hierarchy(top, false), hierarchy(top, true)];
  const bootable = BOOT_MODES.toSorted().flatMap((mode): [BootMode, Piece][] =>
    images[mode] ? [[mode, images[mode]]] : [],
  );
  const catalog = piece(() => bootCatalog(bootable));
  const ifBootable = (each: Piece) => (bootable.length > 0 ? [each] : []);

  let sectors = FIRST_DESCRIPTOR;
  const descriptors = hierarchies.map((each) =>
    piece(() => volumeDescriptor({ ...each, label, publisher, sectors })),
  );
  const pieces = [
    // Firmware looks for the boot record in the second place only.
    ...descriptors.toSpliced(1, 0, ...ifBootable(piece(() => bootRecord(catalog)))),
    piece(terminator),
    ...hierarchies.flatMap((each) => each.pieces),
    ...ifBootable(catalog),
    ...contents,
    ...bootable.map(([, image]) => image),
  ];
  const partsOf = (each: Piece) => [each.render()].flat();
  for (const each of pieces) {
    each.sector = sectors;
    each.bytes = lengthOf(partsOf(each));
    sectors += sectorsFor(each.bytes);
  }
  sectors += PADDING_SECTORS;
  return [
    { length: FIRST_DESCRIPTOR * SECTOR },
    ...pieces.flatMap((each) => padded(partsOf(each), SECTOR)),
    { length: PADDING_SECTORS * SECTOR },
  ];
}

/** For an image that has no part in a file. */
export const inMemory = (parts: Part[]): Buffer =>
  Buffer.concat(parts.map((part) => (Buffer.isBuffer(part) ? part : Buffer.alloc(part.length))));

/** In memory. `texts` maps relative paths to their text. */
export function buildIso(label: string, texts: Record<string, string>): Buffer {
  const files = Object.fromEntries(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text)]));
  return inMemory(layOutIso({ label, files }));
}
