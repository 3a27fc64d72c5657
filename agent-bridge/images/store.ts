/**
 * The cache's directory: for each file, `NAME` holds its bytes and `NAME.json` its record.
 *
 * The record is renamed into place last and removed first, so after a crash whatever lacks one is
 * rubbish. Its modification time is the file's last use.
 */
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, open, readdir, rm, stat, utimes } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { replaceFile } from "../durable-file.ts";
import { CommandFailure } from "../handler.ts";
import type { Log } from "../log.ts";
import { readState } from "../state-file.ts";

const record = v.object({
  /** A hash of where it came from: the URL itself may hold credentials. */
  key: v.string(),
  sha256: v.string(),
  bytes: v.number(),
  validators: v.record(v.string(), v.string()),
  storedAt: v.number(),
});

type FileRecord = v.InferOutput<typeof record>;

/** `name` is random, so that knowing an image's URL or checksum does not give access to it. */
export type StoredFile = FileRecord & { name: string; path: string; usedAt: number };

export interface Writer {
  /** Makes room for this many bytes in all. */
  reserve(bytes: number): Promise<void>;
  write(chunk: Buffer): Promise<void>;
}

export type CacheUsage = Record<"files" | "bytes" | "limitBytes" | "evictions", number>;

const mebibytes = (bytes: number) => `${Math.ceil(bytes / 2 ** 20)} MiB`;

export class FileStore {
  /** The key of the bridge's config that sets its size. */
  readonly sizeKey: string;
  readonly #directory: string;
  readonly #limit: number;
  readonly #log: Log;
  readonly #files = new Map<string, StoredFile>();
  readonly #holds = new Set<{ sha256: string }>();
  /** Stored, or reserved by a download. */
  #usedBytes = 0;
  #evictions = 0;

  private constructor(directory: string, limit: number, log: Log, sizeKey: string) {
    this.sizeKey = sizeKey;
    this.#directory = directory;
    this.#limit = limit;
    this.#log = log;
  }

  static async open(
    directory: string,
    limitBytes: number,
    log: Log,
    sizeKey = "netboot.cache_size_gib",
  ): Promise<FileStore> {
    const store = new FileStore(directory, limitBytes, log, sizeKey);
    await mkdir(directory, { recursive: true, mode: 0o700 });
    const ours = (await readdir(directory)).filter((entry) => /^[\da-f]{32}(\.json(\.new)?)?$/.test(entry));
    for (const name of ours.filter((entry) => !entry.includes("."))) {
      const path = join(directory, name);
      const found = await readState(`${path}.json`, record, log);
      if (found?.bytes !== (await stat(path)).size) continue;
      store.#files.set(name, { ...found, name, path, usedAt: (await stat(`${path}.json`)).mtimeMs });
      store.#usedBytes += found.bytes;
    }
    for (const entry of ours) {
      if (!store.#files.has(entry.replace(/\.json$/, ""))) await rm(join(directory, entry));
    }
    return store;
  }

  get usage(): CacheUsage {
    const { size: files } = this.#files;
    return { files, bytes: this.#usedBytes, limitBytes: this.#limit, evictions: this.#evictions };
  }

  named(name: string): StoredFile | undefined {
    return this.#files.get(name);
  }

  /** Skips a file that an operator has deleted. */
  newest(key: string): StoredFile | undefined {
    return [...this.#files.values()]
      .filter((file) => file.key === key && existsSync(file.path) && existsSync(`${file.path}.json`))
      .sort((a, b) => b.storedAt - a.storedAt)[0];
  }

  /** Spares the files with this content from eviction, until the returned function is called. */
  hold(sha256: string): () => void {
    const hold = { sha256 };
    this.#holds.add(hold);
    return () => void this.#holds.delete(hold);
  }

  async touch(file: StoredFile): Promise<void> {
    file.usedAt = Date.now();
    await utimes(`${file.path}.json`, file.usedAt / 1000, file.usedAt / 1000);
  }

  /** Stores what `fill` writes, unless it throws. */
  async add(fill: (writer: Writer) => Promise<Omit<FileRecord, "bytes" | "storedAt">>): Promise<StoredFile> {
    const name = randomBytes(16).toString("hex");
    const path = join(this.#directory, name);
    let [bytes, reserved] = [0, 0];
    const reserve = async (wanted: number) => {
      if (wanted <= reserved) return;
      const evicted = this.#claim(wanted - reserved, wanted);
      reserved = wanted;
      for (const file of evicted) await this.#remove(file.path);
    };
    const handle = await open(path, "wx", 0o600);
    const write = async (chunk: Buffer) => {
      bytes += chunk.length;
      await reserve(bytes);
      await handle.appendFile(chunk);
    };
    try {
      const described = { ...(await fill({ reserve, write })), bytes, storedAt: Date.now() };
      await handle.sync();
      await handle.close();
      await replaceFile(`${path}.json`, JSON.stringify(described));
      const file = { ...described, name, path, usedAt: described.storedAt };
      this.#files.set(name, file);
      this.#usedBytes += bytes;
      return file;
    } catch (error) {
      await handle.close();
      await this.#remove(path);
      throw error;
    } finally {
      this.#usedBytes -= reserved;
    }
  }

  /** Evicts nothing unless that makes enough room. */
  #claim(bytes: number, fileBytes: number): StoredFile[] {
    let excess = this.#usedBytes + bytes - this.#limit;
    const evicted = [];
    if (excess > 0) {
      const held = new Set([...this.#holds].map(({ sha256 }) => sha256));
      const idle = [...this.#files.values()].filter(({ sha256 }) => !held.has(sha256));
      for (const file of idle.sort((a, b) => a.usedAt - b.usedAt)) {
        if (excess <= 0) break;
        evicted.push(file);
        excess -= file.bytes;
      }
    }
    if (excess > 0) {
      throw new CommandFailure(
        "failed",
        `The bridge's cache of ${mebibytes(this.#limit)} has no room for ${mebibytes(fileBytes)} beside the files in use. Raise ${this.sizeKey} in its config.`,
      );
    }
    for (const file of evicted) {
      this.#files.delete(file.name);
      this.#usedBytes -= file.bytes;
      this.#evictions++;
      this.#log.info("evicted a cached file", { sha256: file.sha256, bytes: file.bytes });
    }
    this.#usedBytes += bytes;
    return evicted;
  }

  async #remove(path: string): Promise<void> {
    await rm(`${path}.json`, { force: true });
    await rm(path, { force: true });
  }
}
