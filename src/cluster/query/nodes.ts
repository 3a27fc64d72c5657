import { type SQL, sql } from "drizzle-orm";
import type { HostFacts } from "../../bridges/protocol/hosts.ts";
import type { Context } from "../../context.ts";
import type { Query } from "../../db/database.ts";
import { groupBy } from "../../lists.ts";
import { readCluster } from "../config/founding.ts";
import type { Cluster } from "../config/store.ts";
import { isInPool } from "../disks/room.ts";
import { hosts, sightings } from "../hosts/store.ts";
import { type Role, roleOf } from "../nodes/roles.ts";
import { type Node, nodes } from "../nodes/store.ts";
import { nodeParameters } from "../parameters/filled.ts";
import { guestMemory } from "../placement/room.ts";
import {
  type Fields,
  field,
  hostNameField,
  type Kind,
  NO_DATA,
  recordFields,
  type Source,
  uses,
  type Wanted,
} from "./field.ts";
import { namesOf } from "./order.ts";
import { nodeParameterFields } from "./parameter-fields.ts";
import { keyedBy, onlyIf, residentsWhere, type Site, siteQueries, sitesOf } from "./sites.ts";

interface NodeItem extends Site {
  cluster: Cluster;
  facts: HostFacts | null | undefined;
  /** In MiB: what the guests that run there have. */
  memoryInUse: number;
  primaries: string[];
  secondaries: string[];
}

const ROLE_LETTERS: Record<Role, string> = {
  master: "M",
  "master-candidate": "C",
  regular: "R",
  drained: "D",
  offline: "O",
};

const memoryByNode = (where: SQL): Query<Map<unknown, number>> => ({
  statement: sql`select node, sum(memory) as memory from ${sightings}
    where ${where} and state in ('running', 'paused') group by node`,
  decode: (rows) => new Map(rows.map(({ node, memory }) => [node, Number(memory)])),
});

async function read(context: Context, wanted: Wanted): Promise<NodeItem[]> {
  const cluster = await readCluster(context);
  const where = keyedBy(nodes.table, wanted.keys);
  const chosen = sql`(select uuid from ${nodes.table} where ${where})`;
  const listsInstances = uses(wanted, "pinst_cnt", "pinst_list", "sinst_cnt", "sinst_list");
  const [reports, memory, residents, ...around] = await context.db.read(
    hosts.all(sql`node in ${chosen}`),
    memoryByNode(onlyIf(uses(wanted, "mfree"), sql`node in ${chosen}`)),
    residentsWhere(onlyIf(listsInstances, sql`primary_node in ${chosen} or secondary_node in ${chosen}`)),
    ...siteQueries(where),
  );
  const facts = new Map(reports.map((host) => [host.node, host.facts]));
  const primaries = groupBy(residents, (each) => each.primary_node);
  const secondaries = groupBy(residents, (each) => each.secondary_node);
  return sitesOf(...around).map((site) => ({
    ...site,
    cluster,
    facts: facts.get(site.node.uuid),
    memoryInUse: memory.get(site.node.uuid) ?? 0,
    primaries: namesOf(primaries.get(site.node.uuid)),
    secondaries: namesOf(secondaries.get(site.node.uuid)),
  }));
}

/** That of the first enabled disk template that takes room. */
function defaultPool({ pools }: HostFacts, { params }: Cluster) {
  const template = params.enabled_disk_templates.find((each) => each !== "diskless");
  if (!template) return undefined;
  const folders = { file: params.file_storage_dir, sharedfile: params.shared_file_storage_dir };
  const place =
    template === "file" || template === "sharedfile"
      ? { type: template, name: folders[template] }
      : { type: "lvm-vg" as const, name: params.volume_group_name ?? "" };
  return pools.find((pool) => isInPool(pool, { pool: place, size: 0 }));
}

const stored = (title: string, kind: Kind, doc: string, column: keyof Node) =>
  field(title, kind, doc, ({ node }: NodeItem) => node[column]);

const live = (title: string, kind: Kind, doc: string, get: (facts: HostFacts, item: NodeItem) => unknown) =>
  field(
    title,
    kind,
    doc,
    (item: NodeItem) => item.silence ?? (item.facts && get(item.facts, item)) ?? NO_DATA,
  );

const parameters = ({ cluster, group, node }: NodeItem) => nodeParameters(cluster, group, node);
const unlessEmpty = (state: object) => (Object.keys(state).length > 0 ? state : undefined);

const fields: Fields<NodeItem> = {
  ...recordFields("Node", ({ node }: NodeItem) => node),
  ...nodeParameterFields(parameters),

  name: hostNameField("Node", "Node name", ({ node }) => node.name),
  pip: stored("PrimaryIP", "text", "Primary IP address", "primary_ip"),
  sip: stored("SecondaryIP", "text", "Secondary IP address", "secondary_ip"),
  group: field("Group", "text", "Node group", ({ group }) => group.name),
  "group.uuid": stored("GroupUUID", "text", "Its group's UUID", "group_uuid"),
  offline: stored("Offline", "bool", "Whether it is marked offline", "offline"),
  drained: stored("Drained", "bool", "Whether it is drained", "drained"),
  master_candidate: stored("MasterC", "bool", "Whether it is a master candidate", "master_candidate"),
  master_capable: stored("MasterCapable", "bool", "Whether it may be a master candidate", "master_capable"),
  vm_capable: stored("VMCapable", "bool", "Whether it may hold instances", "vm_capable"),
  master: field(
    "IsMaster",
    "bool",
    "Whether it is the master",
    ({ cluster, node }) => cluster.master === node.uuid,
  ),
  role: field(
    "Role",
    "text",
    "M (master), C (master candidate), R (regular), D (drained) or O (offline)",
    ({ cluster, node }) => ROLE_LETTERS[roleOf(cluster, node)],
  ),
  powered: field("Powered", "bool", "Whether its bare metal node is thought to be on", ({ node }) =>
    node.machine === null ? undefined : node.powered,
  ),
  ndparams: field("NodeParameters", "other", "Node parameters in force", parameters),
  custom_ndparams: stored("CustomNodeParameters", "other", "Its own node parameters", "ndparams"),
  hv_state: field("HypervisorState", "other", "Its own hypervisor state", ({ node }) =>
    unlessEmpty(node.hv_state),
  ),
  disk_state: field("DiskState", "other", "Its own disk state", ({ node }) => unlessEmpty(node.disk_state)),

  pinst_cnt: field("Pinst", "number", "Number of primary instances", (item) => item.primaries.length),
  sinst_cnt: field("Sinst", "number", "Number of secondary instances", (item) => item.secondaries.length),
  pinst_list: field("PriInstances", "other", "Its primary instances", (item) => item.primaries),
  sinst_list: field("SecInstances", "other", "Its secondary instances", (item) => item.secondaries),

  bootid: live("BootID", "text", "New at each boot of the host", (facts) => facts.bootId),
  ctotal: live("CTotal", "number", "Number of logical processors", (facts) => facts.cpus),
  cnos: live("CNOs", "number", "Number of those that the host's own system may use", (facts) => facts.cpus),
  cnodes: live("CNodes", "number", "Number of NUMA domains", (facts) => facts.numaNodes),
  csockets: live("CSockets", "number", "Number of processor sockets", (facts) => facts.sockets),
  mtotal: live("MTotal", "unit", "All its memory", (facts) => facts.memory.total),
  mnode: live("MNode", "unit", "The memory that is kept for the host", (facts) => facts.memory.reserved),
  mfree: live("MFree", "unit", "The memory that is left for guests", (facts, { memoryInUse }) =>
    Math.max(0, guestMemory(facts) - memoryInUse),
  ),
  dtotal: live(
    "DTotal",
    "unit",
    "The size of its default storage",
    (facts, { cluster }) => defaultPool(facts, cluster)?.total,
  ),
  dfree: live(
    "DFree",
    "unit",
    "The free space there",
    (facts, { cluster }) => defaultPool(facts, cluster)?.free,
  ),
  sptotal: live("SpTotal", "number", "Only for exclusive storage, which Rackwire lacks", () => NO_DATA),
  spfree: live("SpFree", "number", "Only for exclusive storage, which Rackwire lacks", () => NO_DATA),
};

export const nodeSource: Source<NodeItem> = { key: "name", fields, read };
