/** The rules for enrolling and changing a node. */
import { eq, type SQL, sql } from "drizzle-orm";
import { machineBridges, recentMachineBridges } from "../../bridges/store.ts";
import type { Context } from "../../context.ts";
import { change, guard } from "../../db/change.ts";
import { conflict, invalid } from "../../errors.ts";
import { currentSettings } from "../../settings/store.ts";
import { dropAllocation } from "../allocations/allocating.ts";
import { chassis } from "../chassis/store.ts";
import { bridgeOf, randomPlacement, requireKnownPlace } from "../conductors/placement.ts";
import { applyPatch } from "../conventions/input.ts";
import type { Operation } from "../conventions/json-patch.ts";
import { isLogicalName, toUuid } from "../conventions/scalars.ts";
import { requireVersion } from "../conventions/versions.ts";
import { defaultInterfaces, INTERFACE_NAMES, unsupportedInterface } from "../drivers/hardware-types.ts";
import { requireUnwired } from "../networking/consequences.ts";
import { NODE_MOVED, NODE_REWIRED, nodeEntry } from "../notifications.ts";

import type { State } from "../provision/state-machine.ts";

import { type Draft, duplicateNode, nodeLocked } from "./draft.ts";
import { requireRoomForWork } from "./room.ts";
import { conceal } from "./secrets.ts";
import { type Node, nodeByUuid, nodes } from "./store.ts";

const ENROLL_STATE_SINCE = 11;
const ANY_NAME_SINCE = 10;
const UNSET_CHASSIS_SINCE = 25;
const HOST_NAME = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?(\.[a-z0-9_-]{0,62}[a-z0-9])*\.?$/;
/** These would be taken for a route, or removed from a URL by the client. */
const RESERVED_NAMES = [
  "detail",
  "validate",
  "states",
  "maintenance",
  "management",
  "vendor_passthru",
  ".",
  "..",
];

/** In these, nothing runs on the machine that depends on how it is driven. */
const UNUSED_STATES: State[] = ["enroll", "inspecting", "inspect wait", "manageable", "available"];

export function checkName(name: string | null | undefined, version: number): void {
  if (typeof name !== "string") return;
  if (RESERVED_NAMES.includes(name))
    throw invalid(`The word "${name}" is reserved and can not be used as a node name.`);
  if (!isLogicalName(name) || toUuid(name) || (version < ANY_NAME_SINCE && !HOST_NAME.test(name))) {
    throw invalid(`Invalid name '${name}': a node's name has letters, digits and "-._~", and is not a UUID.`);
  }
}

/** Checks what the changes refer to, and returns guards that hold it in place until they commit. */
async function checkReferences({ db }: Context, node: Node, changes: Partial<Node>): Promise<SQL[]> {
  const { chassis_uuid, parent_node } = changes;
  // A foreign key guards the chassis.
  if (chassis_uuid && !(await db.get(chassis.one(eq(chassis.table.uuid, chassis_uuid))))) {
    throw invalid(`Chassis ${chassis_uuid} could not be found.`);
  }
  if (!parent_node) return [];
  const parent = await db.get(nodeByUuid(parent_node));
  if (!parent || parent.uuid === node.uuid || parent.owner !== node.owner) throw invalidParent(parent_node);
  return [guard(sql`exists (select 1 from ${nodes.table} where uuid = ${parent_node})`)];
}

export const invalidParent = (ident: string) =>
  invalid(
    `Unable to apply the requested parent_node '${ident}'. It must be another node with the same owner.`,
  );

/** `admit` throws to refuse the node, or gives guards that hold until it is stored. */
export async function enrol(
  context: Context,
  values: Partial<Node>,
  version: number,
  admit = async (): Promise<SQL[]> => [],
) {
  checkName(values.name, version);
  const given = nodes.build({
    ...values,
    uuid: values.uuid || crypto.randomUUID(),
    provision_state: version < ENROLL_STATE_SINCE ? "available" : "enroll",
    placement: randomPlacement(),
    network_interface:
      values.network_interface ?? (await currentSettings.get(context.db)).default_network_interface,
  });
  const { driver_info, instance_info } = given;
  const node = {
    ...given,
    ...defaultInterfaces(given),
    ...(await conceal(context.env, given, { driver_info, instance_info })),
  };
  requireRoomForWork(node);
  const recent = await recentMachineBridges.get(context.db);
  const all = bridgeOf(node, recent) ? recent : await context.db.get(machineBridges());
  requireKnownPlace(node, all);
  if (node.console_enabled && node.console_interface === "no-console")
    throw unsupportedInterface(node.driver, "console");
  return change(context, async () => ({
    writes: [...(await admit()), ...(await checkReferences(context, node, node)), nodes.insert(node)],
    entries: [nodeEntry("baremetal.node.create.end", node)],
    result: { node, bridges: all },
    onDuplicate: (columns) => duplicateNode(node, columns),
  }));
}

function checkStateAllows({ node, allocation }: Draft, changes: Partial<Node>): void {
  const { uuid, provision_state: state } = node;
  const refuse = (what: string) =>
    conflict(`Node ${uuid} can not have ${what} in provision state '${state}'.`);
  const inUse = !UNUSED_STATES.includes(state);
  const driving = INTERFACE_NAMES.map((name) => `${name}_interface`).find((field) => field in changes);
  if (driving && inUse && !(changes.maintenance ?? node.maintenance))
    throw refuse(`${driving} updated outside maintenance mode`);
  if ("resource_class" in changes && node.resource_class && inUse) throw refuse("resource_class updated");
  if (changes.protected && state !== "active" && state !== "rescue") throw refuse("'protected' set");
  if (changes.retired && state === "available") throw refuse("'retired' set");
  if ("driver" in changes && node.console_enabled)
    throw refuse("its driver updated while its console is enabled");
  if ("owner" in changes && allocation?.owner)
    throw refuse("its owner updated while an allocation with an owner holds it");
  if (changes.instance_uuid === null && allocation && inUse && !node.maintenance) {
    throw refuse("instance_uuid removed while it has an allocation, outside maintenance mode,");
  }
  if (changes.instance_uuid && node.instance_uuid) {
    throw conflict(`Node ${uuid} is associated with instance ${node.instance_uuid}.`);
  }
}

/** What follows from the changes that were asked for. */
function consequences(node: Node, changes: Partial<Node>): Partial<Node> {
  const next = { ...node, ...changes };
  const implied: Partial<Node> =
    changes.maintenance === false ? { maintenance_reason: null, fault: null } : {};
  for (const flag of ["protected", "retired"] as const) {
    if (next[flag]) continue;
    if (changes[`${flag}_reason`])
      throw invalid(`The ${flag}_reason field can only be set when ${flag} is True`);
    implied[`${flag}_reason`] = null;
  }
  const displayName = changes.instance_info?.display_name;
  if (!next.instance_name && typeof displayName === "string" && displayName)
    implied.instance_name = displayName.slice(0, 255);
  return { ...implied, ...defaultInterfaces(next) };
}

export interface PatchRequest {
  patch: Operation[];
  version: number;
  resetInterfaces: boolean;
}

export async function patchNode(draft: Draft, request: PatchRequest): Promise<void> {
  const { node } = draft;
  const { patch, version } = request;
  const changes = applyPatch(nodes, node, patch, version);
  const releasesInstance =
    node.maintenance && patch.every((each) => each.op === "remove" && each.path === "/instance_uuid");
  if (node.work && !releasesInstance && node.provision_state !== "service hold") {
    if (node.work.kind === "power" || node.work.failure) throw nodeLocked(draft);
    throw conflict(`Node ${node.uuid} can not be updated while a state transition is in progress.`);
  }
  await changeFields(draft, changes, request);
}

/** Makes the changes that a patch comes to, whatever work is running. */
export async function changeFields(
  draft: Draft,
  changes: Partial<Node>,
  { patch, version, resetInterfaces }: PatchRequest,
): Promise<void> {
  const { node } = draft;
  checkName(changes.name, version);
  if (resetInterfaces && changes.driver) {
    for (const field of INTERFACE_NAMES.map((name) => `${name}_interface` as const)) {
      if (!patch.some((operation) => operation.path === `/${field}`)) changes[field] = null;
    }
  }
  if (changes.chassis_uuid === null) requireVersion({ version }, UNSET_CHASSIS_SINCE);
  checkStateAllows(draft, changes);
  if (changes.network_interface === null)
    changes.network_interface = draft.settings.default_network_interface;
  if ("network_interface" in changes && changes.network_interface !== node.network_interface) {
    await requireUnwired(draft);
    draft.note(NODE_REWIRED);
  }
  draft.set({ ...(await conceal(draft.context.env, node, changes)), ...consequences(node, changes) });
  requireRoomForWork(draft.node);
  draft.writes.push(...(await checkReferences(draft.context, draft.node, changes)));
  if (changes.instance_uuid === null) dropAllocation(draft);
  if ("driver" in changes || "conductor_group" in changes) requireKnownPlace(draft.node, draft.bridges);
  const changed = Object.keys(changes);
  if (nodes.changed(node, draft.node).length > 0) draft.note("baremetal.node.update.end", { changed });
  if ("conductor_group" in changes) draft.note(NODE_MOVED, { conductor_group: changes.conductor_group });
}

/** Allowed at any time: it is what an operator reaches for when something is going wrong. */
export function setMaintenance(draft: Draft, { on, reason }: { on: boolean; reason: string | null }): void {
  draft.set({ maintenance: on, maintenance_reason: reason, ...(!on && { fault: null }) });
  draft.note("baremetal.node.maintenance_set.end", { maintenance_reason: reason });
}
