/** The files that a BMC is told to fetch: media and firmware. Their URLs come from API users. */
import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import type { Readable } from "node:stream";
import { MEDIA_TYPES, type MediaType } from "../../src/bridges/protocol/commands.ts";
import type { AllowList } from "../allow-list.ts";
import { CommandFailure, type Run } from "../handler.ts";
import { openSource, parseSourceUrl } from "../images/source.ts";
import { printableUrl } from "../printable-url.ts";

const ALGORITHMS = new Map([
  [40, "sha1"],
  [64, "sha256"],
  [128, "sha512"],
]);
/** File shares, which only a BMC can read. */
const SHARE = /^(nfs|cifs|smb):\/\//i;

/** A copy in the bridge's cache, which stays there until it is released. */
export interface Relayed {
  url: string;
  path: string;
  release(): void;
}

export type Relay = (url: string, signal: AbortSignal) => Promise<Relayed>;
type Use = MediaType | "firmware";

interface Source {
  url: string;
  relay?: boolean | undefined;
  checksum?: string | undefined;
}

export class BmcImages {
  readonly #allow: AllowList;
  readonly #relay: Relay | undefined;
  readonly #held = new Map<string, Relayed>();

  constructor(allow: AllowList, relay: Relay | undefined) {
    this.#allow = allow;
    this.#relay = relay;
  }

  /** Checks a file against the allow-list and its checksum, and gives the URL for the BMC. */
  async offer(run: Run, use: Use, { url: text, relay, checksum }: Source): Promise<string> {
    if (use !== "firmware" && SHARE.test(text) && URL.canParse(text)) {
      // Judged as its server would be.
      await this.#allow.imageAddresses(new URL(`http://${new URL(text).hostname}/`));
      return text;
    }
    const url = parseSourceUrl(text, "The image");
    if (!relay && url.protocol !== "file:") {
      if (checksum) await verify((await openSource(this.#allow, url, run.signal)).body, checksum, url);
      else await this.#allow.imageAddresses(url);
      // As it was checked: a BMC might read another spelling differently.
      return url.href;
    }
    if (!this.#relay) {
      const message = `This bridge cannot serve ${printableUrl(url)} to a BMC. Add [netboot] to its config, or give an http URL that the BMC can reach.`;
      throw new CommandFailure("refused", message);
    }
    const copy = await this.#relay(text, run.signal);
    this.withdraw(run, [use]);
    this.#held.set(`${run.node} ${use}`, copy);
    if (checksum) await verify(createReadStream(copy.path), checksum, url);
    return copy.url;
  }

  withdraw({ node }: Run, uses: readonly Use[] = MEDIA_TYPES): void {
    for (const use of uses) {
      this.#held.get(`${node} ${use}`)?.release();
      this.#held.delete(`${node} ${use}`);
    }
  }
}

async function verify(content: Readable, checksum: string, url: URL): Promise<void> {
  const algorithm = ALGORITHMS.get(checksum.length);
  if (!algorithm) {
    content.destroy();
    throw new CommandFailure("refused", "The checksum is not a SHA-1, SHA-256 or SHA-512 digest. Check it.");
  }
  const hash = createHash(algorithm);
  for await (const chunk of content) hash.update(chunk);
  const actual = hash.digest("hex");
  if (actual === checksum.toLowerCase()) return;
  const message = `The checksums of ${printableUrl(url)} do not match. Expected: ${checksum}, calculated: ${actual}. Check the file.`;
  throw new CommandFailure("failed", message);
}
