/** Which machines power sync would switch, by what their BMCs say now. */
import { type Bridge, machineBridges } from "../../bridges/store.ts";
import { sendCommand } from "../../bridges/tunnel.ts";
import type { Context } from "../../context.ts";
import { ApiError } from "../../errors.ts";
import { settingsQuery } from "../../settings/store.ts";
import { bridgeOf } from "../conductors/placement.ts";
import { bmcOf } from "../drivers/bmc-access.ts";
import type { Node } from "../nodes/store.ts";
import { isUnverified } from "./roster.ts";
import { nodesWithPower } from "./store.ts";

/** They are all asked at once. */
const PAGE = 100;
const WAIT_MS = 20_000;

async function read(context: Context, node: Node, all: Bridge[]) {
  const unread = (problem: string) => ({ found: null, problem });
  const bridge = bridgeOf(node, all);
  if (!bridge) return unread("No bridge that serves it is connected.");
  try {
    const envelope = { bridge: bridge.uuid, node: node.uuid, id: crypto.randomUUID(), waitMs: WAIT_MS };
    const answer = await sendCommand(context, envelope, "system.get", {
      bmc: await bmcOf(context.env, node),
    });
    if (answer.status === "done") return { found: `power ${answer.value.power}`, problem: null };
    return unread(
      answer.status === "failed" ? answer.message : "Its BMC or its bridge did not answer in time.",
    );
  } catch (error) {
    if (error instanceof ApiError) return unread(error.message);
    throw error;
  }
}

/** One page of the machines that differ from the record, or cannot be read. */
export async function powerForecast(context: Context, after: string) {
  const [page, all, settings] = await context.db.read(
    nodesWithPower(after, PAGE),
    machineBridges(),
    settingsQuery(),
  );
  if (!settings.power_sync_force || settings.power_sync_interval_seconds === 0)
    return { machines: [], marker: null };
  const machines = await Promise.all(
    page
      .filter((node) => !isUnverified(node))
      .map(async (node) => ({
        uuid: node.uuid,
        name: node.name,
        provision_state: node.provision_state,
        recorded: node.power_state,
        ...(await read(context, node, all)),
      })),
  );
  return {
    machines: machines.filter(({ found, recorded }) => found !== recorded),
    marker: page[PAGE - 1]?.uuid ?? null,
  };
}
