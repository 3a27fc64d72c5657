import { DISK_TEMPLATES } from "../../bridges/protocol/disks.ts";
import type { Context } from "../../context.ts";
import { groupBy } from "../../lists.ts";
import { readCluster } from "../config/founding.ts";
import type { Cluster } from "../config/store.ts";
import { type Group, groups } from "../groups/store.ts";
import { nodes } from "../nodes/store.ts";
import { diskParameters, instancePolicy, nodeParameters } from "../parameters/filled.ts";
import { type Fields, field, type Kind, recordFields, type Source, uses, type Wanted } from "./field.ts";
import { byName, namesOf } from "./order.ts";
import { nodeParameterFields } from "./parameter-fields.ts";
import { keyedBy, onlyIf, residentsWhere } from "./sites.ts";

interface GroupItem {
  cluster: Cluster;
  group: Group;
  members: string[];
  primaries: string[];
}

async function read(context: Context, wanted: Wanted): Promise<GroupItem[]> {
  const cluster = await readCluster(context);
  const [rows, allNodes, residents] = await context.db.read(
    groups.all(keyedBy(groups.table, wanted.keys)),
    nodes.all(),
    residentsWhere(onlyIf(uses(wanted, "pinst_cnt", "pinst_list"))),
  );
  const groupOfNode = new Map(allNodes.map((node) => [node.uuid, node.group_uuid]));
  const members = groupBy(byName(allNodes), (node) => node.group_uuid);
  const primaries = groupBy(residents, (each) => groupOfNode.get(each.primary_node));
  return byName(rows).map((group) => ({
    cluster,
    group,
    members: namesOf(members.get(group.uuid)),
    primaries: namesOf(primaries.get(group.uuid)),
  }));
}

const stored = (title: string, kind: Kind, doc: string, column: keyof Group) =>
  field(title, kind, doc, ({ group }: GroupItem) => group[column]);

const parameters = ({ cluster, group }: GroupItem) => nodeParameters(cluster, group);

const fields: Fields<GroupItem> = {
  ...recordFields("Group", ({ group }: GroupItem) => group),
  ...nodeParameterFields(parameters),
  name: stored("Group", "text", "Group name", "name"),
  alloc_policy: stored("AllocPolicy", "text", "How readily it is given instances", "alloc_policy"),
  ndparams: field("NDParams", "other", "Node parameters in force", parameters),
  ipolicy: field("InstancePolicy", "other", "The instance policy in force", ({ cluster, group }) =>
    instancePolicy(cluster, group),
  ),
  diskparams: field("DiskParameters", "other", "Disk parameters in force", ({ cluster, group }) =>
    Object.fromEntries(
      DISK_TEMPLATES.map((template) => [template, diskParameters(cluster, group, template)]),
    ),
  ),
  custom_ndparams: stored("CustomNDParams", "other", "Its own node parameters", "ndparams"),
  custom_ipolicy: stored("CustomInstancePolicy", "other", "Its own instance policy", "ipolicy"),
  custom_diskparams: stored("CustomDiskParameters", "other", "Its own disk parameters", "diskparams"),
  node_cnt: field("Nodes", "number", "Number of nodes", (item) => item.members.length),
  node_list: field("NodeList", "other", "Its nodes", (item) => item.members),
  pinst_cnt: field("Instances", "number", "Number of primary instances", (item) => item.primaries.length),
  pinst_list: field("InstanceList", "other", "Its nodes' primary instances", (item) => item.primaries),
};

export const groupSource: Source<GroupItem> = { key: "name", fields, read };
