/**
 * A backup's file: gzip over lines of JSON. The first has the format and the manifest, each further one a part,
 * and the last the SHA-256 of all before it.
 */
import { createHash } from "node:crypto";
import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import * as v from "valibot";
import {
  FORMAT,
  LOG_TABLE,
  type Manifest,
  manifest,
  type Part,
  part,
} from "../../src/backup/format-schema.ts";

const NEWLINE = 0x0a;
/** Far above any part. A file of another kind must not fill the memory. */
const MAX_LINE_BYTES = 64 * 1024 * 1024;

const head = v.object({ rackwire_backup: v.object({ format: v.number() }) });
const end = v.object({ sha256: v.string() });

export async function* toLines(described: Manifest, parts: AsyncIterable<Part>): AsyncGenerator<string> {
  const hash = createHash("sha256");
  const line = (value: unknown) => {
    const text = `${JSON.stringify(value)}\n`;
    hash.update(text);
    return text;
  };
  yield line({ rackwire_backup: described });
  for await (const each of parts) yield line(each);
  yield `${JSON.stringify({ sha256: hash.digest("hex") })}\n`;
}

/** What a backup holds. */
export class Tally {
  readonly rows = new Map<string, number>();
  readonly blobs = new Set<string>();

  /** Gives the number of the table's rows that came before the part. */
  add(each: Part): number {
    if ("blobs" in each) {
      for (const { key } of each.blobs) this.blobs.add(key);
      return 0;
    }
    const before = this.rows.get(each.table) ?? 0;
    this.rows.set(each.table, before + each.rows.length);
    return before;
  }

  /** The manifest with the counts that were seen. Only the log may have fewer rows than it promised. */
  settle(described: Manifest): Manifest {
    const tables = described.tables.map((table) => {
      const rows = this.rows.get(table.name) ?? 0;
      if (rows !== table.rows && !(table.name === LOG_TABLE && rows < table.rows))
        throw new Error(`the backup has ${rows} rows of ${table.name}, and its manifest says ${table.rows}`);
      return { ...table, rows };
    });
    return { ...described, tables };
  }
}

const foreign = () => new Error("that is not a Rackwire backup");
const damaged = (how: string) => new Error(`the backup is damaged: ${how}`);

async function* linesOf(source: Readable): AsyncGenerator<Buffer> {
  let held: Buffer[] = [];
  let heldBytes = 0;
  try {
    for await (const chunk of pipeline(source, createGunzip(), () => {})) {
      let rest: Buffer = chunk;
      for (let at = rest.indexOf(NEWLINE); at >= 0; at = rest.indexOf(NEWLINE)) {
        yield Buffer.concat([...held, rest.subarray(0, at + 1)]);
        [held, heldBytes, rest] = [[], 0, rest.subarray(at + 1)];
      }
      held.push(rest);
      heldBytes += rest.length;
      if (heldBytes > MAX_LINE_BYTES) throw foreign();
    }
  } catch (error) {
    if (!(error instanceof Error && "code" in error && String(error.code).startsWith("Z_"))) throw error;
    if (error.message === "incorrect header check") throw foreign();
    throw damaged(error.code === "Z_BUF_ERROR" ? "it is cut short" : error.message);
  }
  if (heldBytes > 0) yield Buffer.concat(held);
}

function parsed(line: Buffer): unknown {
  try {
    return JSON.parse(line.toString());
  } catch {
    return undefined;
  }
}

function manifestOf(first: unknown): Manifest {
  if (!v.is(head, first)) throw foreign();
  const { format } = first.rackwire_backup;
  if (format > FORMAT)
    throw new Error(
      `the backup has format ${format}, from a newer Rackwire; this one reads ${FORMAT}. Upgrade first.`,
    );
  const found = v.safeParse(manifest, first.rackwire_backup);
  if (!found.success) throw damaged("its manifest cannot be read");
  return found.output;
}

/** Resolves only if the whole file is sound, which is not known until its end. `first` is as `Tally.add` gives it. */
export async function readArchive(source: Readable, onPart?: (each: Part, first: number) => Promise<void>) {
  const hash = createHash("sha256");
  const tally = new Tally();
  let described: Manifest | undefined;
  let isWhole = false;
  for await (const line of linesOf(source)) {
    if (isWhole) throw damaged("something follows its end");
    const value = parsed(line);
    if (!described) described = manifestOf(value);
    else if (v.is(end, value)) {
      if (value.sha256 !== hash.copy().digest("hex")) throw damaged("its checksum is wrong");
      isWhole = true;
    } else if (v.is(part, value)) {
      const first = tally.add(value);
      await onPart?.(value, first);
    } else throw damaged("a part cannot be read");
    hash.update(line);
  }
  if (!described) throw foreign();
  if (!isWhole) throw damaged("it is cut short");
  return { manifest: tally.settle(described), blobs: tally.blobs.size };
}
