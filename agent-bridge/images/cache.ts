/** Brings images, kernels and ramdisks into the store, each once however many commands want it. */
import { createHash } from "node:crypto";
import { unescape as percentDecode } from "node:querystring";
import type { Image, Pull } from "../../src/bridges/protocol/commands.ts";
import type { AllowList } from "../allow-list.ts";
import { errorCode } from "../error-text.ts";
import { CommandFailure, isUnreachable } from "../handler.ts";
import type { Log } from "../log.ts";
import { printableUrl } from "../printable-url.ts";
import { type Digest, findDigest, parseDigest } from "./checksum.ts";
import { detectFormat } from "./format.ts";
import { findBlob, isOci } from "./oci.ts";
import {
  checkAllowed,
  type Download,
  openChanged,
  openSource,
  parseSourceUrl,
  readSource,
} from "./source.ts";
import type { CacheUsage, FileStore, StoredFile } from "./store.ts";
import { copyVerified, verifyStored } from "./verify.ts";

const MAX_CHECKSUM_FILE_BYTES = 4 * 2 ** 20;

/** A file that stays in the cache until it is released. */
export interface Lease {
  file: StoredFile;
  release(): void;
}

interface DiskImage extends Lease {
  format: "raw" | "qcow2";
  digest: Digest | undefined;
}

interface Source {
  url: URL;
  digest: Digest | undefined;
  /** The URL by default. */
  identity?: string;
  headers?: Record<string, string>;
}

type Wanted = Source & { key: string };

/** One fetch, and those who wait for it. It is abandoned when the last of them gives up. */
interface Flight {
  lease: Promise<Lease>;
  abandon: AbortController;
  waiters: number;
}

export type CacheFigures = CacheUsage & Record<"hits" | "downloads" | "downloadedBytes", number>;

export class ImageCache {
  readonly #store: FileStore;
  readonly #allow: AllowList;
  readonly #log: Log;
  readonly #plainRegistries: string[];
  readonly #flights = new Map<string, Flight>();
  readonly #counts = { hits: 0, downloads: 0, downloadedBytes: 0 };

  constructor(store: FileStore, allow: AllowList, log: Log, plainRegistries: string[] = []) {
    this.#store = store;
    this.#allow = allow;
    this.#log = log;
    this.#plainRegistries = plainRegistries;
  }

  get figures(): CacheFigures {
    return { ...this.#store.usage, ...this.#counts };
  }

  async diskImage(image: Image, signal: AbortSignal): Promise<DiskImage> {
    const blob = await this.#blobOf(image, signal);
    const url = blob ? new URL(image.url) : parseSourceUrl(image.url, "The image");
    if (!blob) await checkAllowed(this.#allow, url);
    const digest = await this.#digestOf(image, url, signal);
    const lease = await this.#acquire(blob ?? { url, digest }, signal);
    try {
      if (blob && digest) await verifyStored(lease.file, blob.url, digest, signal);
      const format = await detectFormat(lease.file.path);
      if (!image.format || image.format === format) return { ...lease, format, digest };
      const message = `The image was declared as ${image.format}, but it is ${format}. Check image_disk_format.`;
      throw new CommandFailure("refused", message);
    } catch (error) {
      lease.release();
      throw error;
    }
  }

  /** A kernel or a ramdisk. It has no checksum, so its source is asked each time whether it changed. */
  async bootFile(text: string, subject: string, signal: AbortSignal, pull?: Pull): Promise<Lease> {
    const blob = await this.#blobOf({ url: text, pull }, signal);
    return this.#acquire(blob ?? { url: parseSourceUrl(text, subject), digest: undefined }, signal);
  }

  #blobOf(image: Image, signal: AbortSignal) {
    const registries = { allow: this.#allow, plain: this.#plainRegistries };
    return isOci(image.url) ? findBlob(registries, image, signal) : undefined;
  }

  async #digestOf({ checksum }: Image, url: URL, signal: AbortSignal): Promise<Digest | undefined> {
    if (!checksum) {
      if (url.protocol === "file:" || isOci(url.href)) return undefined;
      throw new CommandFailure("refused", `${printableUrl(url)} needs a checksum. Set image_checksum.`);
    }
    if ("value" in checksum) {
      const digest = parseDigest(checksum.value);
      if (digest?.algorithm === checksum.algorithm) return digest;
      throw new CommandFailure(
        "refused",
        `The image's checksum is not a ${checksum.algorithm} digest. Check it.`,
      );
    }
    const listUrl = parseSourceUrl(checksum.url, "The checksum file");
    const list = await readSource(this.#allow, listUrl, MAX_CHECKSUM_FILE_BYTES, signal);
    const digest = findDigest(list.toString(), percentDecode(url.pathname));
    if (digest) return digest;
    throw new CommandFailure(
      "failed",
      `${printableUrl(listUrl)} has no MD5, SHA-256 or SHA-512 line for ${printableUrl(url)}. Check that it lists that file's name.`,
    );
  }

  async #acquire(source: Source, signal: AbortSignal): Promise<Lease> {
    const { url, digest, identity = url.href } = source;
    signal.throwIfAborted();
    const key = createHash("sha256").update(`${identity} ${digest?.value}`).digest("hex");
    const flight = this.#flights.get(key) ?? this.#start({ ...source, key });
    flight.waiters++;
    const left = new AbortController();
    try {
      const { file } = await new Promise<Lease>((resolve, reject) => {
        flight.lease.then(resolve, reject);
        signal.addEventListener("abort", () => reject(signal.reason), { signal: left.signal });
      });
      return this.#lease(file);
    } finally {
      left.abort();
      if (--flight.waiters === 0) {
        this.#flights.delete(key);
        flight.abandon.abort();
        await flight.lease.then(
          (lease) => lease.release(),
          () => {},
        );
      }
    }
  }

  #start(wanted: Wanted): Flight {
    const abandon = new AbortController();
    const flight = { lease: this.#fetch(wanted, abandon.signal), abandon, waiters: 0 };
    this.#flights.set(wanted.key, flight);
    return flight;
  }

  #lease(file: StoredFile): Lease {
    return { file, release: this.#store.hold(file.sha256) };
  }

  async #fetch(wanted: Wanted, signal: AbortSignal): Promise<Lease> {
    const { key, url, digest, headers } = wanted;
    const stored = this.#store.newest(key);
    if (!stored) return this.#download(wanted, await openSource(this.#allow, url, signal, headers), signal);
    const cached = this.#lease(stored);
    try {
      await this.#store.touch(stored);
      const changed = digest ? undefined : await openChanged(this.#allow, url, signal, stored.validators);
      if (!changed) {
        this.#counts.hits++;
        return cached;
      }
      const fresh = await this.#download(wanted, changed, signal);
      cached.release();
      return fresh;
    } catch (error) {
      if (isUnreachable(error)) {
        this.#log.warn("using the cached copy", { url: printableUrl(url), because: error.message });
        this.#counts.hits++;
        return cached;
      }
      cached.release();
      throw error;
    }
  }

  async #download(wanted: Wanted, download: Download, signal: AbortSignal): Promise<Lease> {
    const { key, url } = wanted;
    this.#log.info("downloading", { url: printableUrl(url), bytes: download.bytes });
    try {
      const file = await this.#store.add(async (writer) => {
        const sha256 = await copyVerified(wanted, download, writer, signal);
        return { key, sha256, validators: download.validators };
      });
      this.#counts.downloads++;
      this.#counts.downloadedBytes += file.bytes;
      return this.#lease(file);
    } catch (error) {
      if (errorCode(error) !== "ENOSPC") throw error;
      throw new CommandFailure(
        "failed",
        `The bridge's disk is full, so it cannot cache ${printableUrl(url)}. Free space under its state_dir, or lower ${this.#store.sizeKey}.`,
      );
    } finally {
      download.body.destroy();
    }
  }
}
