/** Records what a host reports. One that the cluster does not know joins it. */
import { and, eq, type SQL, sql } from "drizzle-orm";
import type { HostFacts, HostReport } from "../../bridges/protocol/hosts.ts";
import { type Bridge, bridgeByUuid } from "../../bridges/store.ts";
import type { Context } from "../../context.ts";
import { change, guard } from "../../db/change.ts";
import { sameJson } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { readCluster } from "../config/founding.ts";
import { type Cluster, clusters } from "../config/store.ts";
import { type Changes, recordEntry, together } from "../conventions/record.ts";
import { storageParameters } from "../disks/founding.ts";
import { groups } from "../groups/store.ts";
import { instances } from "../instances/store.ts";
import { NO_BRIDGE, type Node, nodes, seemOneHost } from "../nodes/store.ts";
import { type Host, hosts, recordSightings, sightings, sightingsWhere } from "./store.ts";

/** As `gnt-cluster init` would have, the first node says what the cluster is made of. */
function takeAfter(cluster: Cluster, node: Node, { facts }: HostReport): Changes {
  const params = {
    ...cluster.params,
    enabled_hypervisors: facts.hypervisors,
    ...storageParameters(cluster.params, facts),
  };
  return { writes: clusters.update(cluster, { master: node.uuid, params }).writes };
}

async function join(context: Context, bridge: Bridge, report: HostReport): Promise<[Node, Changes]> {
  const cluster = await readCluster(context);
  const [group] = await context.db.get(groups.all());
  const node = nodes.build({
    uuid: crypto.randomUUID(),
    name: report.host,
    bridge: bridge.uuid,
    group_uuid: group?.uuid ?? "",
    primary_ip: report.primaryIp,
    secondary_ip: report.secondaryIp,
    machine: report.machine ?? null,
  });
  const joined = {
    writes: [
      // Two first reports of one host take turns on the cluster's row.
      ...(cluster.master === null ? [] : clusters.update(cluster, {}).writes),
      nodes.insert(node),
      hosts.insert(hosts.build({ node: node.uuid, facts: report.facts })),
    ],
    entries: [recordEntry("node", "create", node)],
  };
  return [node, together(cluster.master === null ? takeAfter(cluster, node, report) : undefined, joined)];
}

/** Under another name, the host would have its own guests taken for strays, and ended. */
async function refusalOfTwin({ db }: Context, report: HostReport): Promise<string | undefined> {
  const running = report.guests.map(({ uuid }) => uuid);
  const [awaited, known] = await db.read(
    nodes.all(eq(nodes.table.bridge, NO_BRIDGE)),
    instances.all(isAmong(instances.table.uuid, running)),
  );
  const twin = awaited.find(
    (node) =>
      seemOneHost(node, { name: report.host, primary_ip: report.primaryIp }) ||
      known.some(({ primary_node }) => primary_node === node.uuid),
  );
  return twin && `This seems to be the imported node ${twin.name}. Set name in [hypervisor] to that.`;
}

/** An imported node keeps Ganeti's serial number and time, by which a later import tells who changed it last. */
function attaching(node: Node, own: Pick<Node, "bridge" | "machine">): SQL[] {
  if (node.bridge !== NO_BRIDGE) return nodes.update(node, own).writes;
  return [
    sql`update ${nodes.table} set bridge = ${own.bridge}, machine = ${own.machine}
      where uuid = ${node.uuid} and bridge = ${NO_BRIDGE}`,
    guard(sql`changes() = 1`),
  ];
}

/** A share of the free space. On a filesystem that is in use, it differs at every report. */
const DRIFT = 0.01;

const exceptFreeSpace = (facts: HostFacts | null) =>
  facts && { ...facts, pools: facts.pools.map((pool) => ({ ...pool, free: 0 })) };

/** Free space is a measurement, like a guest's state: it has no entry in the change log. */
async function recordFreeSpace({ db }: Context, host: Host, facts: HostFacts): Promise<void> {
  const hasMoved = facts.pools.some(
    ({ free }, at) => Math.abs(free - (host.facts?.pools[at]?.free ?? 0)) > free * DRIFT,
  );
  if (!hasMoved) return;
  await db.batch([
    sql`update ${hosts.table} set facts = ${JSON.stringify(facts)}
      where node = ${host.node} and revision = ${host.revision}`,
  ]);
}

/** The host's node, or why it cannot be one. */
const recordHost = (context: Context, bridge: Bridge, report: HostReport) =>
  change<Node | string>(context, async () => {
    const named = eq(nodes.table.name, report.host);
    const [node, host] = await context.db.read(
      nodes.one(named),
      hosts.one(sql`node = (select uuid from ${nodes.table} where ${named})`),
    );
    if (!node || !host) {
      const refusal = await refusalOfTwin(context, report);
      if (refusal) return { writes: [], entries: [], result: refusal };
      const [joined, changes] = await join(context, bridge, report);
      return { ...together(changes), result: joined };
    }
    const rival = node.bridge === bridge.uuid ? undefined : await context.db.get(bridgeByUuid(node.bridge));
    if (rival) {
      const result = `The node ${node.name} belongs to the bridge ${rival.name}. Revoke that bridge, or choose another name.`;
      return { writes: [], entries: [], result };
    }
    const own = { bridge: bridge.uuid, machine: report.machine ?? null };
    const isAlike = sameJson(exceptFreeSpace(host.facts), exceptFreeSpace(report.facts));
    if (isAlike) await recordFreeSpace(context, host, report.facts);
    const writes = [
      ...(nodes.changed(node, { ...node, ...own }).length === 0 ? [] : attaching(node, own)),
      ...(isAlike ? [] : hosts.update(host, { facts: report.facts }).writes),
    ];
    return { writes, entries: writes.length > 0 ? [recordEntry("node", "report", node)] : [], result: node };
  });

/** Writes only what differs, so that a quiet host costs D1 no write. */
async function recordGuests({ db }: Context, node: Node, { guests, at }: HostReport): Promise<void> {
  const here = eq(sightings.node, node.uuid);
  const known = new Map((await db.get(sightingsWhere(here))).map((each) => [each.uuid, each]));
  const news = guests.filter(({ uuid, state, memory, vcpus }) => {
    const last = known.get(uuid);
    known.delete(uuid);
    return !sameJson([state, memory, vcpus], [last?.state, last?.memory, last?.vcpus]);
  });
  if (news.length === 0 && known.size === 0) return;
  const gone = and(
    here,
    sql`at < ${at} and instance in (select value from json_each(${JSON.stringify([...known.keys()])}))`,
  );
  await db.batch([recordSightings(node.uuid, news), sql`delete from ${sightings} where ${gone}`]);
}

export async function recordReport(
  context: Context,
  bridge: Bridge,
  report: HostReport,
): Promise<Node | string> {
  const node = await recordHost(context, bridge, report);
  if (typeof node !== "string") await recordGuests(context, node, report);
  return node;
}
