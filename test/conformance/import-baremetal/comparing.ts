/** Sends both servers every GET that shows what was imported. docs/moving-in.md gives the differences that are allowed. */

import type { Servers } from "../differential/pair.ts";
import { at, type Server } from "../differential/server.ts";

/** Each list, with the query that gives its details. */
const COLLECTIONS = {
  chassis: "/detail",
  nodes: "/detail",
  ports: "/detail",
  portgroups: "/detail",
  "volume/connectors": "?detail=true",
  "volume/targets": "?detail=true",
  allocations: "",
  deploy_templates: "?detail=true",
  runbooks: "?detail=true",
  inspection_rules: "?detail=true",
};
/** Ironic lists VIFs only if it has a Neutron, so they are compared as their NICs' `internal_info`. */
const BELOW: Record<string, string> = {
  chassis: "nodes",
  portgroups: "ports",
  runbooks: "traits",
  nodes: `states states/console traits ports portgroups volume/connectors volume/targets allocation children
    history history?detail=true bios bios?detail=true bios/Cores firmware inventory`,
};
const FILTERS = `nodes?maintenance=true nodes?provision_state=active nodes?associated=true nodes?owner=project-a
  nodes?shard=east nodes?retired=true nodes?resource_class=gold nodes?driver=ipmi nodes/deployed
  ports?address=52:54:00:00:00:01 allocations?state=error allocations/web`;
const WITH_CHILDREN = "?include_children=true";
/** At older versions these differ whatever the data, as docs/compatibility.md says. */
const ONLY_LATEST = /children|portgroups\/detail/;
const TIME = /^\d{4}-\d\d-\d\dT[\d:.]+\+00:00$/;

const words = (text = "") => text.split(/\s+/).filter(Boolean);

const listed = async (server: Server, path: string, key: string): Promise<unknown[]> =>
  [at((await server.send({ method: "GET", path: `/v1/${path}`, version: "latest" })).body, key)].flat();

async function pathsOf(upstream: Server, absent: string[]): Promise<string[]> {
  const paths = [...words(FILTERS), `nodes/detail${WITH_CHILDREN}`];
  for (const [name, detail] of Object.entries(COLLECTIONS)) {
    paths.push(name, name + detail);
    for (const item of await listed(
      upstream,
      name + detail + (name === "nodes" ? WITH_CHILDREN : ""),
      name.replace(/.*\//, ""),
    )) {
      const own = `${name}/${at(item, "uuid")}`;
      if (absent.includes(String(at(item, "uuid")))) continue;
      paths.push(own, ...words(BELOW[name]).map((below) => `${own}/${below}`));
      for (const event of name === "nodes" ? await listed(upstream, `${own}/history`, "history") : [])
        paths.push(`${own}/history/${at(event, "uuid")}`);
    }
  }
  return paths;
}

/** Each value by its place. What a list holds is known by its UUID, since a parent is stored before its children. */
function flatten(value: unknown, place: string, origin: string): [string, unknown][] {
  if (typeof value === "string") {
    const plain = value.replace(origin, "").replace("/inspection/", "/inspection_rules/");
    return [[place, TIME.test(value) ? Date.parse(value) : plain]];
  }
  if (typeof value !== "object" || value === null) return [[place, value]];
  const members = Object.entries(Array.isArray(value) && place.endsWith("traits") ? value.toSorted() : value);
  return [
    [place, Array.isArray(value) ? "a list" : "an object"],
    ...members.flatMap(([key, item]) =>
      flatten(item, `${place}.${(Array.isArray(value) && at(item, "uuid")) || key}`, origin),
    ),
  ];
}

/** `absent` are the ids of what the report said was not carried. */
export async function compare(servers: Servers, absent: string[], older: number[]) {
  const differences = new Set<string>();
  let requests = 0;
  for (const path of await pathsOf(servers.upstream, absent)) {
    for (const version of [...(ONLY_LATEST.test(path) ? [] : older), "latest"]) {
      const [theirs = new Map(), ours = new Map()] = await Promise.all(
        [servers.upstream, servers.rackwire].map(async (server) => {
          const { status, body } = await server.send({ method: "GET", path: `/v1/${path}`, version });
          return new Map([["status", status], ...(status < 300 ? flatten(body, "body", server.url) : [])]);
        }),
      );
      requests++;
      for (const place of new Set([...theirs.keys(), ...ours.keys()])) {
        const [one, other] = [theirs.get(place), ours.get(place)];
        if (one === other || absent.some((id) => place.includes(id)) || isDocumented(place, one, other))
          continue;
        differences.add(`GET ${path} at ${version}: ${place} is ${one} in Ironic, and ${other} in Rackwire`);
      }
    }
  }
  return { requests, differences: [...differences] };
}

function isDocumented(place: string, theirs: unknown, ours: unknown): boolean {
  const isMasked = theirs === "******" && /\.(instance_info|driver_internal_info)\./.test(place);
  return ours === undefined && isMasked;
}
