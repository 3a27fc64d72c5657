/** The agent's report. It is only stored here: the node's work processes it, and can repeat that. */
import { eq } from "drizzle-orm";
import * as v from "valibot";
import { callingBridge } from "../../bridges/credentials.ts";
import { MAX_INSPECTION_BYTES, MAX_INTERFACES } from "../../bridges/protocol/inspection.ts";
import type { Bridge } from "../../bridges/store.ts";
import { invalid } from "../../errors.ts";
import { parseInput, readJson } from "../../http/body.ts";
import type { OpenCall } from "../../http/route.ts";
import type { Settings } from "../../settings/definition.ts";
import { currentSettings } from "../../settings/store.ts";
import { queryArguments } from "../conventions/arguments.ts";
import { toMac, uuid } from "../conventions/scalars.ts";
import { askNode, nodeObject } from "../nodes/object.ts";
import { type Node, nodes } from "../nodes/store.ts";
import { reachNode } from "../ramdisk/reach.ts";
import { unknownNode } from "../ramdisk/session.ts";
import { type Report, saveReport } from "./blobs.ts";
import { awaitsDiscovery, enrolDiscovered } from "./discovery.ts";
import { awaitsReport, type Clues, nodesFitting } from "./lookup.ts";

export const posted = v.looseObject({
  inventory: v.looseObject({
    bmc_address: v.nullish(v.string()),
    bmc_v6address: v.nullish(v.string()),
    interfaces: v.pipe(
      v.array(v.looseObject({ mac_address: v.string() })),
      v.nonEmpty("expected at least one"),
      v.maxLength(MAX_INTERFACES, `expected at most ${MAX_INTERFACES}`),
    ),
  }),
});

async function readReport(call: OpenCall, maxBytes: number | undefined): Promise<[Report, Clues]> {
  const { node_uuid } = queryArguments(call, { node_uuid: { schema: uuid } });
  const body = parseInput(posted, await readJson(call.request, maxBytes), "request body");
  // Rules trust this flag, so it is not the ramdisk's to set.
  const { inventory, auto_discovered: _claimed, ...plugin_data } = body;
  const macs = inventory.interfaces.flatMap((each) => toMac(each.mac_address) ?? []);
  const bmcAddresses = [inventory.bmc_address, inventory.bmc_v6address].flatMap((each) => each || []);
  if (!node_uuid && macs.length + bmcAddresses.length === 0) throw invalid("No lookup information provided");
  return [
    { inventory, plugin_data },
    { uuid: node_uuid, macs, bmcAddresses },
  ];
}

async function deliver(call: OpenCall, { uuid }: Node, report: Report, withToken: boolean) {
  const { node, context, peer } = await reachNode(call, eq(nodes.table.uuid, uuid));
  if (!awaitsReport(node)) throw unknownNode();
  // First, since the report may end the work.
  const token = withToken ? (await askNode(context, uuid, "lookup", { peer })).result : null;
  await saveReport(call.env, node, report);
  await nodeObject(call.env, uuid).wake(uuid);
  return token;
}

async function discover(
  call: OpenCall,
  { bridge, settings }: { bridge: Bridge | undefined; settings: Settings },
  macs: string[],
  { inventory, plugin_data }: Report,
): Promise<Node> {
  const context = { ...call, actor: bridge ? `bridge:${bridge.name}` : null };
  const group = bridge?.conductor_group ?? "";
  const node = await enrolDiscovered(context, settings, macs, group);
  if (node.conductor_group !== group || !awaitsDiscovery(node)) throw unknownNode();
  await saveReport(call.env, node, { inventory, plugin_data: { ...plugin_data, auto_discovered: true } });
  return (await askNode(context, node.uuid, "discovered", null)).node;
}

/** Returns the node that the report is for and, if it is asked for, the token that a lookup would give. */
export async function receiveReport(
  call: OpenCall,
  withToken: boolean,
): Promise<{ node: Node; token: string | null }> {
  const bridge = await callingBridge(call, call.request);
  const settings = await currentSettings.get(call.db);
  const isHeard = bridge !== undefined || settings.open_ramdisk_routes;
  const [report, clues] = await readReport(call, isHeard ? MAX_INSPECTION_BYTES : undefined);
  if (!isHeard) throw unknownNode();

  const fitting = await nodesFitting(call.db, clues);
  if (fitting.length === 0 && settings.auto_discovery && !clues.uuid && clues.macs.length > 0)
    return { node: await discover(call, { bridge, settings }, clues.macs, report), token: null };
  // A node that shares the MAC addresses with another then fails over that, where it would otherwise time out.
  const [node, ...others] = fitting.filter(awaitsReport);
  if (!node || others.length > 0) throw unknownNode();
  const token = await deliver(call, node, report, withToken && fitting.length === 1);
  if (fitting.length > 1) throw unknownNode();
  return { node, token };
}
