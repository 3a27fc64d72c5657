import { eq, type SQL, sql } from "drizzle-orm";
import * as v from "valibot";
import { change } from "../../db/change.ts";
import { invalid, notFound } from "../../errors.ts";
import { readBody, readJson } from "../../http/body.ts";
import { type Call, empty, type GuardedRoute, json, type Route } from "../../http/route.ts";
import { isJsonObject } from "../../json.ts";
import { isAmong, pageQueries } from "../../resources/page.ts";
import { queryArguments } from "../conventions/arguments.ts";
import { applyPatch, parseCreate } from "../conventions/input.ts";
import { patchSchema } from "../conventions/json-patch.ts";
import { answerPage, filter, parseListing } from "../conventions/listing.ts";
import { commaList, isLogicalName, toMac, toUuid } from "../conventions/scalars.ts";
import { requireVersion } from "../conventions/versions.ts";
import { fieldsArgument, select, show } from "../conventions/view.ts";
import { canSee, findNode, isNode, listable, nodeTarget, requireVisible } from "../nodes/access.ts";
import { type Node, nodes } from "../nodes/store.ts";
import { planCreate, planDelete, planUpdate } from "./editing.ts";
import { onNodes, type Port, ports, withPorts } from "./store.ts";

const NODE_IDENT_SINCE = 94;

const viewPort = (call: Call, port: Port, selection = select(ports, call.version, "all")) =>
  show(port, selection, call.base, `ports/${port.uuid}`);

function isPort(ident: string): SQL {
  const uuid = toUuid(ident);
  if (uuid) return eq(ports.table.uuid, uuid);
  const mac = toMac(ident);
  if (mac) return eq(ports.table.address, mac);
  if (!isLogicalName(ident)) throw invalid(`Expected UUID or name for port_ident: ${ident}`);
  return eq(ports.table.name, ident);
}

async function findPort(call: Call, policy: string): Promise<{ port: Port; node: Node }> {
  const ident = call.param("port");
  const [port, holder] = await call.db.read(ports.one(isPort(ident)), nodes.one(withPorts(isPort(ident))));
  const missing = notFound(`Port ${ident} could not be found.`);
  const node = requireVisible(call, holder, missing);
  if (!port) throw missing;
  call.access.require(policy, nodeTarget(node));
  return { port, node };
}

/** The node that is to get a port. A caller who may not create one there cannot tell whether it exists. */
async function receivingNode(call: Call, ident: string): Promise<Node> {
  const found = await call.db.get(nodes.one(isNode(ident, call.version)));
  const node = found && canSee(call, found) ? found : undefined;
  call.access.require("baremetal:port:create", node ? nodeTarget(node) : {});
  if (!node) throw invalid(`Node ${ident} could not be found.`);
  return node;
}

async function create(call: Call): Promise<Response> {
  const body = await readJson(call.request);
  const { node_ident, node_uuid, ...rest } = isJsonObject(body)
    ? body
    : { node_ident: null, node_uuid: null };
  if (node_ident) requireVersion(call, NODE_IDENT_SINCE);
  const ident = node_ident ?? node_uuid;
  if (typeof ident !== "string" || (node_ident && node_uuid))
    throw invalid("A port needs either node_uuid or node_ident.");
  if (node_uuid && !toUuid(ident)) throw invalid(`Expected UUID for node_uuid: ${ident}`);
  const port = await change(call, async () => {
    const node = await receivingNode(call, ident);
    return planCreate(node, parseCreate(ports, { ...rest, node_uuid: node.uuid }, call.version));
  });
  return json(viewPort(call, port), 201, { Location: `${call.base}/v1/ports/${port.uuid}` });
}

async function update(call: Call): Promise<Response> {
  const patch = await readBody(call.request, patchSchema);
  const updated = await change(call, async () => {
    const { port, node } = await findPort(call, "baremetal:port:update");
    const changes = applyPatch(ports, port, patch, call.version);
    if (changes.node_uuid && (await receivingNode(call, changes.node_uuid)).owner !== node.owner) {
      throw invalid("A port cannot move to a node that has another owner.");
    }
    return planUpdate(node, port, changes);
  });
  return json(viewPort(call, updated));
}

const filters = {
  shard: filter(commaList, 82, (shards) => onNodes(isAmong(nodes.table.shard, shards))),
  conductor_groups: filter(commaList, 99, (groups) =>
    onNodes(
      isAmong(
        nodes.table.conductor_group,
        groups.map((group) => group.toLowerCase()),
      ),
    ),
  ),
  description_contains: filter(v.string(), 97, (text) => sql`instr(lower(description), lower(${text})) > 0`),
};

async function list(call: Call, detail: boolean): Promise<Response> {
  const query = call.url.searchParams;
  const ident = call.param("node") || query.get("node_uuid") || query.get("node");
  const parent = ident ? (await findNode(call, ident)).node : undefined;
  const visible = onNodes(listable(call, "port"));
  const ofParent = parent && eq(ports.table.node_uuid, parent.uuid);
  const resolved = filter(v.string(), 1, () => undefined);
  const listing = parseListing(ports, call, {
    detail,
    filters: { ...filters, node: resolved, node_uuid: resolved },
  });
  const page = { ...listing.page, visible, filters: [ofParent, ...listing.page.filters] };
  return answerPage(call, listing, await call.db.read(...pageQueries(ports, page)), {
    name: "ports",
    noun: "Port",
    view: (port) => viewPort(call, port, listing.selection),
  });
}

const route = (
  method: Route["method"],
  path: string,
  rule: string,
  handle: GuardedRoute["handle"],
): Route => ({
  method,
  path,
  policy: `baremetal:port:${rule}`,
  targeted: true,
  handle,
});

export const portRoutes: Route[] = [
  ...["/v1/ports", "/v1/nodes/:node/ports"].flatMap((path) => [
    route("GET", path, "list", (call) => list(call, false)),
    route("GET", `${path}/detail`, "list", (call) => list(call, true)),
  ]),
  route("POST", "/v1/ports", "create", create),
  route("GET", "/v1/ports/:port", "get", async (call) => {
    const { port } = await findPort(call, "baremetal:port:get");
    const { fields } = queryArguments(call, { fields: fieldsArgument });
    return json(viewPort(call, port, select(ports, call.version, fields ?? "all")));
  }),
  route("PATCH", "/v1/ports/:port", "update", update),
  route("DELETE", "/v1/ports/:port", "delete", async (call) => {
    await change(call, async () => {
      const { port, node } = await findPort(call, "baremetal:port:delete");
      return planDelete(node, port);
    });
    return empty(204);
  }),
];
