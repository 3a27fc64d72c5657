/** Machines that nobody has enrolled: which of them boot the agent, and the nodes that they become. */

import { type SQL, sql } from "drizzle-orm";
import type { DiscoveryBoot } from "../../bridges/protocol/inspection.ts";
import type { Context } from "../../context.ts";
import { guard } from "../../db/change.ts";
import type { Query } from "../../db/database.ts";
import { ApiError } from "../../errors.ts";
import { isAmong } from "../../resources/page.ts";
import { sha256 } from "../../secrets/bytes.ts";
import type { Settings } from "../../settings/definition.ts";
import { currentSettings } from "../../settings/store.ts";
import { USUAL_ARCHITECTURE } from "../boot/systems.ts";
import { toMac } from "../conventions/scalars.ts";
import { MAX_VERSION } from "../conventions/versions.ts";
import type { Draft } from "../nodes/draft.ts";
import { enrol } from "../nodes/editing.ts";
import { type Node, nodeByUuid, nodes } from "../nodes/store.ts";
import { ports } from "../ports/store.ts";
import { startOperation } from "../provision/progress.ts";
import { inspectionArguments } from "./kernel-arguments.ts";

/** A machine that has a port, in whichever group, boots only what its node's work tells it to. */
export async function discoveryBootFor({ db }: Context, addresses: string[]): Promise<DiscoveryBoot> {
  const settings = await currentSettings.get(db);
  const macs = addresses.flatMap((address) => toMac(address) ?? []);
  if (!settings.auto_discovery || (await db.get(ports.one(isAmong(ports.table.address, macs))))) return null;
  const { deploy_kernel: kernel, deploy_ramdisk: ramdisk } =
    settings.default_images[USUAL_ARCHITECTURE] ?? {};
  return {
    kernel,
    ramdisk,
    kernelArguments: inspectionArguments(settings).replace("%default%", () => settings.kernel_arguments),
  };
}

/** The same for each callback of one machine, so that two at once cannot make two nodes. */
async function uuidFor(macs: string[]): Promise<string> {
  const digest = await sha256(`discovered ${[...new Set(macs)].sort()}`);
  return digest.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
}

const hasRoom = (limit: number): SQL => sql`(select count(*) from ${nodes.table}
  where provision_state = 'enroll' and driver_internal_info ->> '$.auto_discovered') < ${limit}`;

async function requireRoom({ db }: Context, { auto_discovery_max_nodes: limit }: Settings): Promise<SQL[]> {
  const room: Query<boolean> = {
    statement: sql`select ${hasRoom(limit)} as room`,
    decode: ([row]) => !!row?.room,
  };
  if (await db.get(room)) return [guard(hasRoom(limit))];
  throw new ApiError(
    429,
    `${limit} discovered nodes are still in enroll. Manage or delete them, or raise the setting auto_discovery_max_nodes.`,
  );
}

/** The node of a machine that has no port: the one that an earlier callback made, or a new one. */
export async function enrolDiscovered(
  context: Context,
  settings: Settings,
  macs: string[],
  conductor_group: string,
): Promise<Node> {
  const uuid = await uuidFor(macs);
  const known = await context.db.get(nodeByUuid(uuid));
  if (known) return known;
  const driver_internal_info = { auto_discovered: true };
  const values = { uuid, driver: settings.auto_discovery_driver, conductor_group, driver_internal_info };
  try {
    return (await enrol(context, values, MAX_VERSION, () => requireRoom(context, settings))).node;
  } catch (error) {
    const rival = error instanceof ApiError && (await context.db.get(nodeByUuid(uuid)));
    if (!rival) throw error;
    return rival;
  }
}

/** Its first report has not been processed: that was cut short or failed, or has yet to begin. */
export const awaitsDiscovery = (node: Node): boolean =>
  node.provision_state === "enroll" && node.inspection_finished_at === null && node.work === null;

/** The node stays in `enroll`, as upstream's does. */
export function processDiscovered(draft: Draft): void {
  if (awaitsDiscovery(draft.node))
    startOperation(draft, "inspect the discovered machine", [{ name: "inspect-report" }]);
}
