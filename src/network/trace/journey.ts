/** One packet and its reply on their way: where they are, what has happened, and what was translated. */
import type { Port } from "../ports/store.ts";
import type { Hop, Trace } from "./answer-schema.ts";
import { describe, type Packet, replyTo } from "./packet.ts";
import type { Sight } from "./sight.ts";

export interface Subject {
  resource: Hop["resource"];
  id: string;
  label: string;
}

export const subject = (resource: Hop["resource"], row: { uuid: string; name?: string }): Subject => ({
  resource,
  id: row.uuid,
  label: `${resource.replaceAll("_", " ")} ${row.name ? JSON.stringify(row.name) : row.uuid}`,
});

/** A place from which the journey goes on. */
export type Place =
  | { at: "sender"; port: Port }
  | { at: "network"; id: string; nextHop: string; from: Place }
  | { at: "router"; id: string; network?: string }
  | { at: "receiver"; port: Port };

export interface Ending {
  verdict: Trace["verdict"];
  reason: string;
  port?: Port;
  /** Where a reply would start. */
  back?: Place;
}

export class Journey {
  packet: Packet;
  readonly hops: Hop[] = [];
  readonly #translations: { place: string; before: Packet; after: Packet }[] = [];
  readonly #forks: { taken: number; of: number }[] = [];

  constructor(
    readonly sight: Sight,
    readonly sender: Port,
    readonly sent: Packet,
    private readonly ignoresStatus: boolean,
    /** Which way to take at each fork, if not the first. */
    private readonly ways: number[] = [],
  ) {
    this.packet = sent;
  }

  choose<Way>(equals: Way[]): Way | undefined {
    if (equals.length < 2) return equals[0];
    const taken = this.ways[this.#forks.length] ?? 0;
    this.#forks.push({ taken, of: equals.length });
    return equals[taken];
  }

  /** Once this one has ended: the same packet on the next path, if one is left. */
  alternative(): Journey | undefined {
    const last = this.#forks.findLastIndex(({ taken, of }) => taken + 1 < of);
    if (last < 0) return undefined;
    const ways = this.#forks.slice(0, last + 1).map(({ taken }, at) => (at === last ? taken + 1 : taken));
    return new Journey(this.sight, this.sender, this.sent, this.ignoresStatus, ways);
  }

  #note({ resource, id, label }: Subject, what: string, stops: boolean): string {
    const text = `${label.charAt(0).toUpperCase()}${label.slice(1)} ${what}.`;
    this.hops.push({ direction: this.packet.isReply ? "reply" : "request", resource, id, stops, text });
    return text;
  }

  pass(by: Subject, what: string): void {
    this.#note(by, what, false);
  }

  end(verdict: Ending["verdict"], by: Subject, what: string): Ending {
    return { verdict, reason: this.#note(by, what, verdict === "stopped") };
  }

  /** The trace goes on past what is only not running, to show what else is wrong. */
  notRunning(by: Subject, what: string): void {
    if (this.ignoresStatus || this.hops.some(({ id, stops }) => stops && id === by.id)) return;
    this.#note(by, what, true);
  }

  /** The sender has shown that it uses its source address, even if the record does not give it that one. */
  isSendersAddress(address: string): boolean {
    return this.packet.isReply && address === this.sent.source.address;
  }

  /** Changes the packet. The place, a router or a network, will undo that for the reply. */
  translate(place: string, change: Partial<Packet>): void {
    const before = this.packet;
    this.packet = { ...before, ...change };
    this.#translations.unshift({ place, before, after: this.packet });
  }

  untranslate(place: Subject): void {
    if (!this.packet.isReply) return;
    for (const each of this.#translations) {
      if (each.place !== place.id || describe(replyTo(each.after)) !== describe(this.packet)) continue;
      this.packet = replyTo(each.before);
      this.pass(place, `translates it back, to ${describe(this.packet)}`);
    }
  }
}
