/** Every read of the network API, asked of the source and of Rackwire after an import. */
import { isJsonObject, type JsonObject } from "../../../src/json.ts";
import { RULE_TYPES } from "../../../src/network/qos/rule-schema.ts";

/** Gives the body, or the status of a refusal. */
export type Get = (path: string) => Promise<unknown>;

export interface Difference {
  /** The request, a space, and the keys down to the value. An item of a list is named by its id. */
  path: string;
  source: unknown;
  rackwire: unknown;
}

/** Each list, and what can be read below each of its items. */
const LISTS: Record<string, string[]> = {
  networks: ["tags"],
  segments: [],
  network_segment_ranges: [],
  "network-ip-availabilities": [],
  "address-scopes": [],
  subnetpools: [],
  subnets: [],
  "address-groups": [],
  "security-groups": [],
  "security-group-rules": [],
  "default-security-group-rules": [],
  "security-groups-default-statefulness": [],
  ports: ["bindings"],
  trunks: ["get_subports"],
  routers: ["l3-agents"],
  floatingips: ["port_forwardings"],
  "qos/policies": RULE_TYPES.filter(({ type }) => type !== "packet_rate_limit").map(
    ({ type }) => `${type}_rules`,
  ),
  "rbac-policies": [],
  "log/logs": [],
  flavors: [],
  service_profiles: [],
  agents: [],
  quotas: [],
};

/** Lists whose order means something. */
const ORDERED = /^(dns_nameservers|external_gateways|segments)$/;

const itemsIn = (body: unknown): JsonObject[] =>
  Object.values(Object(body))
    .flat()
    .filter((item): item is JsonObject => isJsonObject(item) && typeof item.id === "string" && !item.default);

/** `project` has a quota and an auto-allocated topology. */
export async function pathsOf(get: Get, project: string): Promise<string[]> {
  const paths = [`quotas/${project}`, `quotas/${project}/details`, `auto-allocated-topology/${project}`];
  for (const [list, tails] of Object.entries(LISTS)) {
    const own = itemsIn(await get(list)).map(({ id }) => `${list}/${id}`);
    paths.push(list, ...own, ...own.flatMap((path) => tails.map((tail) => `${path}/${tail}`)));
  }
  return paths;
}

function keyOf(item: unknown): string {
  if (!isJsonObject(item)) return String(item);
  if (item.default === true) return `default-${item.network_type}`;
  const entries = Object.entries(item).filter(([name]) => name !== "active");
  return String(
    item.id ?? item.subnet_id ?? item.network_id ?? item.host ?? item.project_id ?? entries.sort(),
  );
}

function flatten(value: unknown, path: string, into: Map<string, unknown>, isOrdered = false): void {
  if (typeof value !== "object" || value === null || Object.keys(value).length === 0) {
    into.set(path, JSON.stringify(value));
  } else if (Array.isArray(value)) {
    for (const [at, item] of value.entries()) flatten(item, `${path}.${isOrdered ? at : keyOf(item)}`, into);
  } else {
    for (const [key, inner] of Object.entries(value)) {
      // The ids in a range, which may be 65,536.
      if (key === "available") into.set(`${path}.${key}`, [inner].flat().sort().join());
      else flatten(inner, `${path}.${key}`, into, ORDERED.test(key) && !path.endsWith(" "));
    }
  }
}

export async function compareAnswers(paths: string[], ...sides: [source: Get, rackwire: Get]) {
  const [source, rackwire] = [new Map<string, unknown>(), new Map<string, unknown>()];
  for (const path of paths) {
    const [one, other] = await Promise.all(sides.map((get) => get(path)));
    flatten(one, `${path} `, source);
    flatten(other, `${path} `, rackwire);
  }
  const differences = [...new Set([...source.keys(), ...rackwire.keys()])]
    .map((path): Difference => ({ path, source: source.get(path), rackwire: rackwire.get(path) }))
    .filter((each) => each.source !== each.rackwire);
  return { differences, values: source.size };
}
