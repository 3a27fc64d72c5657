import { and, eq, or, type SQL, sql } from "drizzle-orm";
import * as v from "valibot";
import { change } from "../../db/change.ts";
import { ApiError, invalid, notFound } from "../../errors.ts";
import { parseInput, readBody } from "../../http/body.ts";
import { type Call, empty, type GuardedRoute, json, type Method, type Route } from "../../http/route.ts";
import type { Target } from "../../policy/evaluate.ts";
import { isAmong, pageQueries } from "../../resources/page.ts";
import { queryArguments, withoutQuery } from "../conventions/arguments.ts";
import { applyPatch, parseCreate } from "../conventions/input.ts";
import { patchSchema } from "../conventions/json-patch.ts";
import { answerPage, filter, parseListing } from "../conventions/listing.ts";
import { isLogicalName, logicalName, object, toUuid } from "../conventions/scalars.ts";
import { fieldsArgument, select, show } from "../conventions/view.ts";
import { findNode, nodeRoute, nodeTarget, visibleNode } from "../nodes/access.ts";
import { type Node, nodes } from "../nodes/store.ts";
import {
  allocationEntry,
  duplicateAllocation,
  planAllocation,
  planBackfill,
  planRelease,
} from "./allocating.ts";
import { type Allocation, allocations } from "./store.ts";

const since = 52;
export const BACKFILL_SINCE = 58;
const { table } = allocations;
const rule = (action: string) => `baremetal:allocation:${action}`;
const target = ({ owner }: { owner: Target[string] }): Target => ({ "allocation.owner": owner });

const view = (call: Call, allocation: Allocation, fields?: string[]) =>
  show(
    allocation,
    select(allocations, call.version, fields ?? "all"),
    call.base,
    `allocations/${allocation.uuid}`,
  );

interface Wanted {
  where: SQL;
  missing: string;
}

function named(call: Call): Wanted {
  const ident = call.param("allocation");
  const uuid = toUuid(ident);
  if (!uuid && !isLogicalName(ident)) throw invalid(`Expected a logical name or UUID but received ${ident}.`);
  return {
    where: uuid ? eq(table.uuid, uuid) : eq(table.name, ident),
    missing: `Allocation ${ident} could not be found.`,
  };
}

const heldBy = (call: Call, node: Node): Wanted => ({
  where: eq(table.node_uuid, node.uuid),
  missing: `Allocation for node ${call.param("node")} was not found`,
});

async function find(call: Call, { where, missing }: Wanted, action: string) {
  const itsNode = sql`uuid = (select node_uuid from ${table} where ${where})`;
  const [allocation, node] = await call.db.read(allocations.one(where), nodes.one(itsNode));
  if (!allocation || !call.access.allows(rule("get"), target(allocation))) throw notFound(missing);
  call.access.require(rule(action), target(allocation));
  return { allocation, node };
}

async function namedNode(call: Call, ident: string): Promise<Node> {
  const node = await visibleNode(call, ident);
  if (!node) throw invalid(`Node ${ident} could not be found.`);
  return node;
}

async function resolveCandidates(call: Call, idents: string[]): Promise<string[]> {
  if (idents.length === 0) return [];
  const listed = or(
    isAmong(nodes.table.name, idents),
    isAmong(
      nodes.table.uuid,
      idents.flatMap((ident) => toUuid(ident) ?? []),
    ),
  );
  const rows = await call.db.get({
    statement: sql`select uuid, name from ${nodes.table} where ${and(listed, call.access.where("baremetal:node:get", nodeTarget(nodes.table)))}`,
    decode: (found) =>
      new Map(found.flatMap(({ uuid, name }) => [name, uuid].map((key) => [key, String(uuid)] as const))),
  });
  return idents.map((ident) => {
    const uuid = rows.get(toUuid(ident) ?? ident);
    if (!uuid) throw invalid(`Nodes cannot be found: ${ident}`);
    return uuid;
  });
}

/** Within a project, an allocation is that project's, unless the caller may act for others. */
function ownerFor(call: Call, asked: string | null | undefined): string | null {
  const project = call.caller.projectId;
  if (project !== null && asked && asked !== project && !call.access.allows(rule("create_restricted"))) {
    throw new ApiError(
      403,
      `Cannot create allocation with an owner other than your own project. That needs ${rule("create_restricted")}.`,
    );
  }
  return asked || project;
}

async function create(call: Call): Promise<Response> {
  if (!call.access.allows(rule("create"))) call.access.require(rule("create_restricted"));
  const { node: given, ...body } = await readBody(call.request, object);
  if (given !== undefined && call.version < BACKFILL_SINCE)
    throw invalid("Cannot set node when creating an allocation in this API version");
  const ident = parseInput(v.nullish(v.string()), given, "node");
  const values = parseCreate(allocations, body, call.version);
  if (!ident && !values.resource_class)
    throw invalid("The resource_class field is mandatory when not backfilling");
  const asked = allocations.build({
    ...values,
    uuid: values.uuid || crypto.randomUUID(),
    owner: ownerFor(call, values.owner),
    candidate_nodes: await resolveCandidates(call, values.candidate_nodes ?? []),
  });

  const made = await change(call, async () => {
    if (!ident) return planAllocation(call, asked);
    const node = await namedNode(call, ident);
    const uuid = values.uuid || node.instance_uuid || asked.uuid;
    return planBackfill(
      call,
      { ...asked, uuid, resource_class: asked.resource_class || node.resource_class },
      node,
    );
  });
  // Clients expect to see `allocating` first, and poll for the outcome; their first poll finds it.
  return json(view(call, ident ? made : asked), 201, {
    Location: `${call.base}/v1/allocations/${made.uuid}`,
  });
}

async function list(call: Call): Promise<Response> {
  const project = call.caller.projectId;
  const all = call.access.allows(rule("list_all"));
  const query = call.url.searchParams;
  if (!all)
    call.access.require(
      rule(project === null || (query.get("owner") ?? project) !== project ? "list_all" : "list"),
    );
  if (query.has("detail")) throw invalid("Unexpected arguments: detail");
  const ident = query.get("node");
  const node = ident ? await namedNode(call, ident) : undefined;
  const filters = { node: filter(logicalName, since, () => node && eq(table.node_uuid, node.uuid)) };
  const listing = parseListing(allocations, call, { filters, detail: !query.has("fields") });
  const visible = and(
    all ? undefined : eq(table.owner, project),
    call.access.where(rule("get"), target(table)),
  );
  return answerPage(
    call,
    listing,
    await call.db.read(...pageQueries(allocations, { ...listing.page, visible })),
    {
      name: "allocations",
      noun: "Allocation",
      view: (row) => show(row, listing.selection, call.base, `allocations/${row.uuid}`),
    },
  );
}

async function get(call: Call, wanted: Wanted): Promise<Response> {
  const { fields } = queryArguments(call, { fields: fieldsArgument });
  return json(view(call, (await find(call, wanted, "get")).allocation, fields));
}

/** Upstream answers 400 for an unknown node here. Within a project it stays 404, as for a concealed one. */
async function getOfNode(call: Call): Promise<Response> {
  const { node } = await findNode(call, call.param("node")).catch((error: unknown) => {
    const unknown = error instanceof ApiError && error.status === 404 && call.caller.projectId === null;
    throw unknown ? invalid(error.message) : error;
  });
  return get(call, heldBy(call, node));
}

async function update(call: Call): Promise<Response> {
  const patch = await readBody(call.request, patchSchema);
  const updated = await change(call, async () => {
    const { allocation } = await find(call, named(call), "update");
    const changes = applyPatch(allocations, allocation, patch, call.version);
    if (Object.keys(changes).length === 0) return { writes: [], entries: [], result: allocation };
    const { row, writes } = allocations.update(allocation, changes);
    return {
      writes,
      entries: [allocationEntry("update", row)],
      result: row,
      onDuplicate: (columns) => duplicateAllocation(row, columns),
    };
  });
  return json(view(call, updated));
}

async function remove(call: Call, wanted: Wanted): Promise<Response> {
  await change(call, async () => {
    const { allocation, node } = await find(call, wanted, "delete");
    return planRelease(allocation, node);
  });
  return empty(204);
}

const route = (
  method: Method,
  below: string,
  action: string,
  handle: GuardedRoute["handle"],
  first = since,
): GuardedRoute => ({
  method,
  path: `/v1/allocations${below}`,
  since: first,
  earlier: method === "GET" ? 404 : 405,
  policy: rule(action),
  targeted: true,
  handle,
});

export const allocationRoutes: Route[] = [
  route("GET", "", "list", list),
  withoutQuery(route("POST", "", "create", create)),
  route("GET", "/:allocation", "get", (call) => get(call, named(call))),
  withoutQuery(route("PATCH", "/:allocation", "update", update, 57)),
  withoutQuery(route("DELETE", "/:allocation", "delete", (call) => remove(call, named(call)))),
  // Seeing the node is only the first condition: `find` applies the allocation's own rule.
  { ...route("GET", "", "get", getOfNode), path: "/v1/nodes/:node/allocation" },
  withoutQuery({
    ...nodeRoute("DELETE", "/allocation", "baremetal:node:get", { since }, (call, { node }) =>
      remove(call, heldBy(call, node)),
    ),
    policy: rule("delete"),
  }),
];
