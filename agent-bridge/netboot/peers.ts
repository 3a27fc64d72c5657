/**
 * The other boot servers of the conductor group. A machine asks whichever bridge's DHCP offer it took, so
 * they ask each other, and the one that was last told how the machine boots gives the script. They need no
 * WAN for that, and a bridge that is cut off does not boot a machine that another has taken over.
 */
import * as v from "valibot";
import type { Peer } from "../../src/bridges/protocol/roster.ts";
import type { AllowList } from "../allow-list.ts";
import { CommandFailure } from "../handler.ts";
import { httpRequest } from "../http-client.ts";
import type { Log } from "../log.ts";

/** Well within the 15 s that iPXE waits for its script. */
const ASK_TIMEOUT_MS = 2000;
const MAX_CLAIM_BYTES = 64 * 1024;

/** An age and not a time, since the bridges' clocks need not agree. */
const claim = v.object({ ageMs: v.number(), script: v.string() });
const answer = v.pipe(v.string(), v.parseJson(), v.nullable(claim));

export type Claim = v.InferOutput<typeof claim>;

export class BootPeers {
  readonly #allow: AllowList;
  readonly #log: Log;
  #peers: Peer[] = [];

  constructor(allow: AllowList, log: Log) {
    this.#allow = allow;
    this.#log = log;
  }

  set(peers: Peer[]): void {
    this.#peers = peers;
  }

  /** The script of the newest claim on this address, among the peers' and our own. */
  async newestScript(mac: string, own: Claim | null): Promise<string | undefined> {
    const claims = [own, ...(await Promise.all(this.#peers.map((peer) => this.#ask(peer, mac))))];
    return claims.filter((each) => each !== null).sort((one, other) => one.ageMs - other.ageMs)[0]?.script;
  }

  async #ask({ name, url }: Peer, mac: string): Promise<Claim | null> {
    try {
      const response = await httpRequest({
        url: new URL(`/claims/${mac}`, url),
        permit: ({ hostname }) => this.#allow.machineAddresses(hostname),
        maxRedirects: 0,
        signal: AbortSignal.timeout(ASK_TIMEOUT_MS),
      });
      return v.parse(answer, await response.text(MAX_CLAIM_BYTES));
    } catch (error) {
      const cause = error instanceof CommandFailure ? error.message : "It gave no readable answer in time.";
      this.#log.warn("cannot ask another bridge what a machine boots", { bridge: name, mac, cause });
      return null;
    }
  }
}
