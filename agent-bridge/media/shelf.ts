/**
 * The media that the bridge serves. For each, `NAME` holds the bytes that are its own and `NAME.json` lists its
 * parts, so a rack that boots one ramdisk stores it once. They outlast a restart, as a BMC may read at any time.
 */
import { randomBytes } from "node:crypto";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { basename, join, relative, resolve } from "node:path";
import * as v from "valibot";
import { BOOT_STAGES, type BootStage } from "../../src/bridges/protocol/commands.ts";
import { replaceFile } from "../durable-file.ts";
import type { Part } from "../images/parts.ts";
import type { FileStore, StoredFile } from "../images/store.ts";
import type { Log } from "../log.ts";
import { readState } from "../state-file.ts";

/** An agent's medium that nothing took back, as when its node was deleted while the bridge was away. */
const ABANDONED_AFTER_MS = 30 * 86_400_000;

const record = v.object({
  node: v.string(),
  drive: v.string(),
  agent: v.boolean(),
  madeAt: v.number(),
  /** Paths are relative to this file. */
  parts: v.array(
    v.object({
      length: v.number(),
      path: v.optional(v.string()),
      offset: v.optional(v.number()),
      /** Of a cached file. */
      sha256: v.optional(v.string()),
      /** What reading its last byte shows. */
      stage: v.optional(v.picklist(BOOT_STAGES)),
    }),
  ),
});

type MediumRecord = v.InferOutput<typeof record>;

export interface Content {
  parts: Part[];
  /** The cached files among them. */
  files: { file: StoredFile; stage?: BootStage }[];
}

export interface Medium extends Omit<MediumRecord, "parts"> {
  parts: (Part & { stage?: BootStage | undefined })[];
}

export class MediaShelf {
  readonly #directory: string;
  readonly #store: FileStore;
  readonly #media = new Map<string, Medium & { holds: (() => void)[] }>();

  private constructor(directory: string, store: FileStore) {
    this.#directory = directory;
    this.#store = store;
  }

  static async open(directory: string, store: FileStore, log: Log): Promise<MediaShelf> {
    const shelf = new MediaShelf(directory, store);
    await mkdir(directory, { recursive: true, mode: 0o700 });
    const ours = (await readdir(directory)).filter((entry) => /^[\da-f]{32}(\.json(\.new)?)?$/.test(entry));
    for (const entry of ours.filter((each) => each.endsWith(".json"))) {
      const found = await readState(join(directory, entry), record, log);
      if (found) shelf.#put(basename(entry, ".json"), found);
    }
    for (const entry of ours) {
      if (!shelf.#media.has(basename(entry, ".json"))) await rm(join(directory, entry));
    }
    return shelf;
  }

  named(name: string): Medium | undefined {
    return this.#media.get(name);
  }

  pathOf(name: string): string {
    return join(this.#directory, name);
  }

  /** Gives its name, which is random. */
  async add(owner: Pick<Medium, "node" | "drive" | "agent">, { parts, files }: Content): Promise<string> {
    const name = randomBytes(16).toString("hex");
    let offset = 0;
    const listed = parts.map((part) => {
      const { length } = part;
      if (Buffer.isBuffer(part)) {
        offset += length;
        return { length, path: name, offset: offset - length };
      }
      if (!("path" in part)) return { length };
      const { file, stage } = files.find((each) => each.file.path === part.path) ?? {};
      return { length, path: relative(this.#directory, part.path), sha256: file?.sha256, stage };
    });
    const made = { ...owner, madeAt: Date.now(), parts: listed.filter(({ length }) => length > 0) };
    const path = this.pathOf(name);
    await writeFile(path, Buffer.concat(parts.filter(Buffer.isBuffer)), { mode: 0o600, flush: true });
    await replaceFile(`${path}.json`, JSON.stringify(made));
    this.#put(name, made);
    return name;
  }

  /** All that the node has in these drives, but the one named. */
  async remove(node: string, drives: string[], except?: string): Promise<void> {
    for (const [name, medium] of this.#media) {
      const isAbandoned = medium.agent && Date.now() - medium.madeAt > ABANDONED_AFTER_MS;
      if (name === except || !(isAbandoned || (medium.node === node && drives.includes(medium.drive))))
        continue;
      this.#media.delete(name);
      for (const release of medium.holds) release();
      for (const entry of [`${name}.json`, name]) await rm(join(this.#directory, entry), { force: true });
    }
  }

  #put(name: string, made: MediumRecord): void {
    this.#media.set(name, {
      ...made,
      parts: made.parts.map(({ path, ...part }) =>
        path ? { ...part, path: resolve(this.#directory, path) } : part,
      ),
      holds: made.parts.flatMap(({ sha256 }) => (sha256 ? [this.#store.hold(sha256)] : [])),
    });
  }
}

/** What a read of the bytes from `start` to `end` shows of a boot. */
export function stagesRead({ parts }: Medium, { start, end }: { start: number; end: number }): BootStage[] {
  let last = -1;
  const finished = parts.flatMap(({ length, stage }) => {
    last += length;
    return stage && start <= last && last <= end ? [stage] : [];
  });
  return ["medium", ...finished];
}
