/** `/2/instances` and its like, each of which is a query with fixed fields. */

import type { Route } from "../../http/route.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";
import { type Operation, ok, typeName, withArticle } from "../../openapi/operation.ts";
import * as s from "../../openapi/shapes.ts";
import { QUERY_FLAG } from "../conventions/arguments.ts";
import { noSuchResource } from "../conventions/error-body.ts";
import { queryFlag } from "../conventions/request.ts";
import { route } from "../conventions/route.ts";
import { listResponse, shown } from "./answers.ts";
import { itemOf } from "./description.ts";
import type { Source } from "./field.ts";
import { isHostNamed } from "./filter.ts";
import { groupSource } from "./groups.ts";
import { instanceSource } from "./instances.ts";
import { jobSource } from "./jobs.ts";
import { networkSource } from "./networks.ts";
import { nodeSource } from "./nodes.ts";
import { everyItem } from "./parts.ts";

interface Listing<Item> {
  path: string;
  source: Source<Item>;
  /** What the short form calls an item's key. */
  label: string;
  /** With white space between them. */
  fields: string;
  /** Adds what upstream keeps for older clients. */
  amend?(item: JsonObject, isAlone: boolean): JsonObject;
  /** For the OpenAPI document: the properties that `amend` may add. */
  added?: s.Properties;
}

const namesIn = (fields: string) => fields.split(/\s+/);

const nounOf = (path: string) => path.slice("/2/".length, -1);

function describedItem<Item>({ path, source, fields, added }: Listing<Item>): s.Schema {
  // A job that is asked for by its id has more.
  const title = path === "/2/jobs" ? "ListedJob" : typeName(nounOf(path));
  return s.named(title, s.extended(itemOf(source, namesIn(fields)), {}, added));
}

function describeList<Item>(listing: Listing<Item>): Operation {
  const { path, source, label } = listing;
  const brief = s.object({
    [label]: itemOf(source, [source.key]).properties?.[source.key] ?? s.text,
    uri: s.text,
  });
  return ok(`List ${nounOf(path)}s`, s.list(s.either(describedItem(listing), brief)), {
    description: "With `bulk`, each is shown whole.",
    query: s.some({ bulk: QUERY_FLAG }),
  });
}

const listRoute = <Item>({ path, source, label, fields, amend = (item) => item }: Listing<Item>): Route => ({
  method: "GET",
  path,
  policy: "cluster:list",
  async handle(call) {
    const isBulk = queryFlag(call, "bulk");
    const names = isBulk ? namesIn(fields) : [source.key];
    return listResponse(call, everyItem(call, source, names), (item) => {
      const values = shown(source, names, item);
      return isBulk
        ? amend(values, false)
        : { [label]: values[source.key], uri: `${path}/${values[source.key]}` };
    });
  },
});

/** By its name or uuid, or the first labels of a host name that only one item has. */
const itemRoute = <Item>({ path, source, fields, amend = (item) => item }: Listing<Item>) =>
  route("GET", `${path}/:name`, async (call) => {
    const isHost = source.fields.name?.comparedAs === "host name";
    const given = isHost ? call.param("name").toLowerCase() : call.param("name");
    const names = namesIn(fields);
    const near = (await source.read(call, { fields: names, keys: [given] })).map((item) =>
      shown(source, names, item),
    );
    const longer = near.filter(({ name }) => isHost && isHostNamed(String(name), given));
    const found =
      near.find(({ name, uuid }) => name === given || uuid === given) ?? (longer.length === 1 && longer[0]);
    if (!found) throw noSuchResource();
    return amend(found, true);
  });

const list = <Item>(listing: Listing<Item>): Route => ({
  ...listRoute(listing),
  describe: () => describeList(listing),
});

const both = <Item>(listing: Listing<Item>): Route[] => [
  list(listing),
  {
    ...itemRoute(listing),
    describe: () => ok(`Show ${withArticle(nounOf(listing.path))}`, describedItem(listing)),
  },
];

const COMMON = "name ctime mtime uuid serial_no tags";

export const listRoutes: Route[] = [
  ...both({
    path: "/2/instances",
    source: instanceSource,
    label: "id",
    fields: `${COMMON} admin_state os pnode snodes disk_template network_port
      nic.ips nic.macs nic.modes nic.uuids nic.names nic.links nic.networks nic.networks.names nic.bridges
      disk.sizes disk.spindles disk_usage disk.uuids disk.names oper_state oper_ram oper_vcpus status
      beparams hvparams custom_hvparams custom_beparams custom_nicparams custom_osparams`,
    amend: (item) =>
      isJsonObject(item.beparams)
        ? { ...item, beparams: { ...item.beparams, memory: item.beparams.maxmem } }
        : item,
  }),
  ...both({
    path: "/2/nodes",
    source: nodeSource,
    label: "id",
    fields: `${COMMON} offline master_candidate drained master_capable vm_capable role pip sip group.uuid ndparams
      dtotal dfree sptotal spfree mtotal mnode mfree ctotal cnos cnodes csockets
      pinst_cnt sinst_cnt pinst_list sinst_list`,
    amend: (item, isAlone) => (isAlone ? { ...item, secondary_ip: item.sip } : item),
    added: { secondary_ip: s.text },
  }),
  ...both({
    path: "/2/groups",
    source: groupSource,
    label: "name",
    fields: `${COMMON} alloc_policy node_cnt node_list
      ipolicy custom_ipolicy diskparams custom_diskparams ndparams custom_ndparams`,
  }),
  ...both({
    path: "/2/networks",
    source: networkSource,
    label: "name",
    fields: `${COMMON} network gateway network6 gateway6 mac_prefix
      free_count reserved_count map group_list inst_list external_reservations`,
  }),
  list({
    path: "/2/jobs",
    source: jobSource,
    label: "id",
    fields: "id ops status summary opstatus received_ts start_ts end_ts",
  }),
];
