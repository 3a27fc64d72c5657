/** A server whose answers leave out what it is free to choose: addresses, MACs, segment ids and order. */
import { isJsonObject } from "../../../src/json.ts";
import { type Answer, type Request, Server } from "../differential/server.ts";

const UUID = /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/g;
const TIME = /\d{4}-\d\d-\d\dT[\d:.]+/g;

/** Scenarios name no MAC under the default prefix, and no address in their subnets' pools. */
const CHOSEN: [RegExp, string][] = [
  [/^fa:16:3e(:[0-9a-f]{2}){3}$/, "<mac>"],
  [/^((?:\d+\.){3})1\d\d$/, "$1<pool>"],
  [/\/vhu[0-9a-f-]+$/, "/vhu<port>"],
  [/::1[0-9a-f]{2}$/, "::<pool>"],
  [/:f816:3eff:fe[0-9a-f:]+$/, ":<from mac>"],
  [/^host-(\d+-\d+-\d+-1\d\d|[0-9a-f-]+-(1[0-9a-f]{2}|f816-3eff-[0-9a-f-]+))(?=\.|$)/, "host-<pool>"],
];
const CHOOSABLE = /_(address|socket)$|^(hostname|fqdn)$/;

/** Where the default ranges end. Scenarios name only higher ids. */
const LAST_HANDED_OUT = new Map<unknown, number>([
  ["geneve", 65_536],
  ["vxlan", 2000],
  ["vlan", 1000],
]);

/** Lists whose order means something. */
const ORDERED = /^(dns_nameservers|external_gateways|\w*links)$/;

function masked(key: string, value: unknown, siblings: Record<string, unknown>): unknown {
  if (typeof value === "string" && CHOOSABLE.test(key)) {
    return CHOSEN.reduce((text, [pattern, mask]) => text.replace(pattern, mask), value);
  }
  if (typeof value !== "number" || !key.endsWith("segmentation_id")) return value;
  const last = LAST_HANDED_OUT.get(siblings[key.replace("segmentation_id", "network_type")]) ?? 0;
  return value > 0 && value <= last ? "<handed out>" : value;
}

export class CanonicalServer extends Server {
  /** Both servers make things in the same order, whatever their ids. */
  readonly #ages = new Map<string, string>();

  override async send(request: Request): Promise<Answer> {
    const answer = await super.send(request);
    const body = this.#canonical(answer.body, "", /sort_key=/.test(request.path));
    // Things that show only a few fields cannot be told apart, so their order says nothing of their age.
    if (request.path.includes("fields=")) return { ...answer, body };
    for (const [id] of JSON.stringify(body).matchAll(UUID)) {
      if (!this.#ages.has(id)) this.#ages.set(id, String(this.#ages.size).padStart(8, "0"));
    }
    return { ...answer, body };
  }

  #canonical(value: unknown, key: string, keepOrder = false): unknown {
    if (isJsonObject(value)) {
      const entries = Object.keys(value)
        .sort()
        .map((name) => [name, this.#canonical(masked(name, value[name], value), name, keepOrder)]);
      return Object.fromEntries(entries);
    }
    if (!Array.isArray(value)) return value;
    if (value.every((item) => typeof item === "number")) return value.sort((one, other) => one - other);
    const items = value.map((item) => this.#canonical(item, ""));
    if (keepOrder || ORDERED.test(key)) return items;
    return items
      .map((item) => ({ item, place: this.#placeOf(item) }))
      .sort((one, other) => one.place.localeCompare(other.place))
      .map(({ item }) => item);
  }

  #placeOf(item: unknown): string {
    const { id, alias, network_type, name } = Object(item);
    const text = `${id} ${alias ?? network_type ?? name} ${JSON.stringify(item)}`;
    return text.replace(UUID, (id) => this.#ages.get(id) ?? "new").replace(TIME, "");
  }
}
