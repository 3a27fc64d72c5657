/** Sends each request to both servers, and finds where their answers differ. */
import type { Dialect, Difference } from "./dialect.ts";
import { type Answer, type Request, type Server, succeeded } from "./server.ts";

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
/** The zone stays, since clients parse it. */
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?/;

export type Servers = { upstream: Server; rackwire: Server };
type Mismatch = Pick<Difference, "where" | "upstream" | "rackwire">;

const isContainer = (value: unknown): value is object => typeof value === "object" && value !== null;

export class Pair {
  readonly #servers;
  readonly #dialect;
  /** Ids that a request named, which both servers must repeat as they are. */
  readonly #chosen = new Set<string>();
  /** Rackwire's id for each that upstream made up. */
  readonly #twins = new Map<string, string>();

  constructor(servers: Servers, dialect: Dialect) {
    this.#servers = servers;
    this.#dialect = dialect;
  }

  async exchange(request: Request): Promise<{ answers: Difference["answers"]; differences: Difference[] }> {
    let translated = JSON.stringify(request);
    for (const [id] of translated.matchAll(UUID)) if (!this.#twins.has(id)) this.#chosen.add(id);
    for (const [theirs, ours] of this.#twins) translated = translated.replaceAll(theirs, ours);
    const [upstream, rackwire] = await Promise.all([
      this.#send(this.#servers.upstream, request),
      this.#send(this.#servers.rackwire, JSON.parse(translated)),
    ]);
    const answers = { upstream, rackwire };
    const differences = this.#compareAnswers(upstream, rackwire).map((each) => ({
      request,
      answers,
      ...each,
    }));
    return { answers, differences };
  }

  async #send(server: Server, request: Request): Promise<Answer> {
    const answer = await server.send(request);
    if (request.method !== "GET" && succeeded(answer)) await this.#dialect.settle(server, request, answer);
    return answer;
  }

  #compareAnswers(upstream: Answer, rackwire: Answer): Mismatch[] {
    if (upstream.status !== rackwire.status) return this.#compare("status", upstream.status, rackwire.status);
    const { comparedHeaders, errorShape } = this.#dialect;
    return [
      ...comparedHeaders.flatMap((name) =>
        this.#compare(`header.${name}`, upstream.headers.get(name), rackwire.headers.get(name)),
      ),
      ...(succeeded(upstream)
        ? this.#compare("body", upstream.body, rackwire.body)
        : this.#compare("error", errorShape(upstream.body), errorShape(rackwire.body))),
    ];
  }

  #compare(where: string, upstream: unknown, rackwire: unknown): Mismatch[] {
    if (Array.isArray(upstream) && Array.isArray(rackwire)) {
      if (upstream.length !== rackwire.length) return [{ where, upstream, rackwire }];
      return upstream.flatMap((item, index) => this.#compare(`${where}.*`, item, rackwire[index]));
    }
    if (
      isContainer(upstream) &&
      isContainer(rackwire) &&
      !Array.isArray(upstream) &&
      !Array.isArray(rackwire)
    ) {
      const [theirs, ours] = [new Map(Object.entries(upstream)), new Map(Object.entries(rackwire))];
      const keys = [...new Set([...theirs.keys(), ...ours.keys()])];
      return keys.flatMap((key) => this.#compare(`${where}.${key}`, theirs.get(key), ours.get(key)));
    }
    const [theirs, ours] = [this.#normalise(where, upstream), this.#normalise(where, rackwire)];
    if (theirs === "<id>" && ours === "<id>") this.#twins.set(String(upstream), String(rackwire));
    return theirs === ours ? [] : [{ where, upstream: theirs, rackwire: ours }];
  }

  #normalise(where: string, value: unknown): unknown {
    if (typeof value !== "string") return value;
    if (this.#dialect.isMadeUp(where, value)) return "<id>";
    const origin = Object.values(this.#servers).find(({ url }) => value.startsWith(url))?.url;
    return (origin ? withSortedQuery(value).slice(origin.length) : value)
      .replace(UUID, (id) => (this.#chosen.has(id) ? id : "<id>"))
      .replace(TIME, "<time>");
  }
}

function withSortedQuery(link: string): string {
  const url = new URL(link);
  url.searchParams.sort();
  return url.href;
}
