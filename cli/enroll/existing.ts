/** What the server has already. */
import * as v from "valibot";
import type { JsonObject } from "../../src/json.ts";
import { type Client, ifForbidden, ifMissing } from "../client.ts";
import type { Inventory, Wanted } from "./wanted.ts";

const objects = v.array(v.record(v.string(), v.unknown()));
const page = v.looseObject({ next: v.nullish(v.string()) });

export class Listing {
  readonly #rows: JsonObject[];
  readonly #indexes = new Map<string, Map<unknown, JsonObject[]>>();

  constructor(rows: JsonObject[]) {
    this.#rows = rows;
  }

  all(field: string, value: unknown): JsonObject[] {
    let index = this.#indexes.get(field);
    if (!index) {
      index = new Map();
      for (const row of this.#rows)
        index.set(row[field], [...(row[field] ? (index.get(row[field]) ?? []) : []), row]);
      this.#indexes.set(field, index);
    }
    return value ? (index.get(value) ?? []) : [];
  }

  one(field: string, value: unknown): JsonObject | undefined {
    return this.all(field, value)[0];
  }
}

export type Existing = Awaited<ReturnType<typeof readExisting>>;

/** The ids that a name or id may mean. Null if this user cannot tell, or the projects are another Keystone's. */
async function findProject(client: Client, given: string): Promise<string[] | null> {
  const listed = v.object({ projects: v.array(v.object({ id: v.string() })) });
  const text = encodeURIComponent(given);
  const named = await client
    .read(listed, "GET", `/v3/projects?name=${text}`)
    .catch(ifMissing)
    .catch(ifForbidden);
  if (!named) return null;
  if (named.projects.length > 0) return named.projects.map(({ id }) => id);
  const found =
    /^[\w-]+$/.test(given) && (await client.request("GET", `/v3/projects/${text}`).catch(ifMissing));
  return found ? [given] : [];
}

export async function readExisting(client: Client, { nodes, chassis }: Inventory) {
  async function list(kind: string, always: string, wanted: Wanted[] = [], more = ""): Promise<JsonObject[]> {
    const fields = new Set([...always.split(" "), ...wanted.flatMap(({ body }) => Object.keys(body))]);
    const rows: JsonObject[] = [];
    for await (const each of client.pages(page, `/v1/${kind}?fields=${[...fields].join(",")}${more}`))
      rows.push(...v.parse(objects, each[kind]));
    return rows;
  }

  const projects = new Map<string, string[] | null>();
  for (const given of nodes.flatMap(({ body }) => [body.owner, body.lessee]))
    if (typeof given === "string" && !projects.has(given))
      projects.set(given, await findProject(client, given));

  const ports = nodes.flatMap((node) => node.ports);
  const groups = nodes.flatMap((node) => node.portgroups);
  const usesChassis = chassis.length > 0 || nodes.some(({ body }) => body.chassis_uuid);
  const nodeFields = "uuid name driver driver_info provision_state traits chassis_uuid instance_uuid owner";
  return {
    projects,
    bridges: await list("conductors", "conductor_group drivers").catch(ifForbidden),
    nodes: new Listing(await list("nodes", nodeFields, nodes, "&include_children=true")),
    ports: new Listing(await list("ports", "uuid name address node_uuid", ports)),
    portgroups: new Listing(groups.length > 0 ? await list("portgroups", "uuid name address node_uuid") : []),
    chassis: new Listing(usesChassis ? await list("chassis", "uuid") : []),
  };
}
