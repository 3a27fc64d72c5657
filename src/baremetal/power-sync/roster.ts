/** What a bridge is told of its group's nodes: all of them once, in pages, and then those that the log names. */

import type { Bmc, Power } from "../../bridges/protocol/commands.ts";
import type { RosterCursor, RosterNode, RosterPage } from "../../bridges/protocol/roster.ts";
import { type Bridge, machineBridges } from "../../bridges/store.ts";
import { logExtent } from "../../changelog/store.ts";
import type { Context } from "../../context.ts";
import { epochTag, observingQuery } from "../../epoch/interface.ts";
import { ApiError } from "../../errors.ts";
import { sha256 } from "../../secrets/bytes.ts";
import { currentSettings } from "../../settings/store.ts";
import { bridgeOf } from "../conductors/placement.ts";
import { readConsoleBmc } from "../console/serial.ts";
import { hasBmc } from "../drivers/bmc-access.ts";
import { readBmc } from "../drivers/driver-info.ts";
import { reveal } from "../nodes/secrets.ts";
import type { Node } from "../nodes/store.ts";
import { nodesChanged, nodesOfGroup } from "./store.ts";

/** Nodes, or entries of the log. A page's secrets take a few milliseconds to open, so no request waits long. */
const PAGE = 250;

export const POWER_FAILURE = "power failure";

export const recordedPower = ({ power_state }: Node): Power | null =>
  power_state && (power_state === "power on" ? "on" : "off");

export const isUnverified = ({ provision_state: state }: Node): boolean =>
  state === "enroll" || state === "adopt failed";

/** Running work knows best what the power should be, and an operator may be at a machine in maintenance. */
export function watchOf(node: Node, bridge: Bridge, all: Bridge[]): RosterNode["watch"] {
  if (node.work_bridge !== null || bridgeOf(node, all)?.uuid !== bridge.uuid) return null;
  if (isUnverified(node)) return null;
  if (!node.maintenance) return "change";
  return node.fault === POWER_FAILURE ? "recovery" : null;
}

export const isOnRoster = (node: Node, bridge: Bridge): boolean =>
  node.conductor_group === bridge.conductor_group &&
  bridge.hardware_types.includes(node.driver) &&
  hasBmc(node);

/** One node whose details are wrong, or cannot be opened, must not keep the rest from its bridge. */
function ifExpected(error: unknown): undefined {
  // The second is a sealed value that is damaged, or is another row's.
  if (error instanceof ApiError || (error instanceof DOMException && error.name === "OperationError"))
    return undefined;
  throw error;
}

function ifComplete(read: () => Bmc): Bmc | undefined {
  try {
    return read();
  } catch (error) {
    return ifExpected(error);
  }
}

async function describe({ env }: Context, node: Node, bridge: Bridge, all: Bridge[]): Promise<RosterNode[]> {
  if (!isOnRoster(node, bridge)) return [];
  const info = await reveal(env, node, "driver_info").catch(ifExpected);
  const bmc = info && ifComplete(() => readBmc(node.driver, info));
  if (!info || !bmc) return [];
  const { uuid, name, revision, health, provision_state: provisionState } = node;
  const console =
    node.driver !== "ipmi" && info.ipmi_address ? ifComplete(() => readConsoleBmc(info)) : undefined;
  const watch = watchOf(node, bridge, all);
  const [power, keepPower] = [recordedPower(node), node.disable_power_off === true];
  return [{ uuid, name, revision, provisionState, power, health, bmc, console, keepPower, watch }];
}

export async function rosterPage(
  context: Context,
  bridge: Bridge,
  given?: RosterCursor,
): Promise<RosterPage> {
  const { db } = context;
  const [all, log, tag, observing] = await db.read(
    machineBridges(),
    logExtent(),
    epochTag(),
    observingQuery(),
  );
  const group = all.filter((each) => each.conductor_group === bridge.conductor_group);
  // Which nodes are whose follows from these, with no entry in the log for each node.
  const epoch = await sha256(
    JSON.stringify(group.map((each) => [each.uuid, each.connected, each.hardware_types])) + tag,
  );
  const goesOn = given?.epoch === epoch && given.sequence >= log.pruned && given.sequence <= log.latest;
  const from = goesOn ? given : { epoch, sequence: log.latest, after: "" };

  const cursor: RosterCursor = { ...from, after: null };
  let named: string[] = [];
  let found: Node[] = [];
  if (bridge.hardware_types.length === 0) cursor.sequence = log.latest;
  else if (from.after !== null) {
    found = await db.get(nodesOfGroup(bridge.conductor_group, from.after, PAGE));
    cursor.after = found[PAGE - 1]?.uuid ?? null;
  } else if (from.sequence < log.latest) {
    cursor.sequence = Math.min(from.sequence + PAGE, log.latest);
    [named, found] = await db.read(...nodesChanged(from.sequence, cursor.sequence));
  }

  const nodes = (await Promise.all(found.map((node) => describe(context, node, bridge, all)))).flat();
  const settings = await currentSettings.get(db);
  return {
    cursor,
    restarts: !goesOn,
    more: cursor.after !== null || cursor.sequence < log.latest,
    nodes,
    gone: named.filter((uuid) => !nodes.some((node) => node.uuid === uuid)),
    polling: {
      intervalSeconds: settings.power_sync_interval_seconds,
      retries: settings.power_sync_max_retries,
    },
    discovery: settings.auto_discovery && !observing,
    observing,
    peers: group.flatMap(({ uuid, name, netboot }) =>
      uuid !== bridge.uuid && netboot?.url ? [{ name, url: netboot.url }] : [],
    ),
  };
}
