/** The rules for enrolling, changing and deleting a node. */
import { bridges } from "../../bridges/store.ts";
import { sendCommand } from "../../bridges/tunnel.ts";
import type { Context } from "../../context.ts";
import { change } from "../../db/change.ts";
import { conflict, invalid } from "../../errors.ts";
import { randomPlacement, requireKnownPlace } from "../conductors/placement.ts";
import { applyPatch } from "../conventions/input.ts";
import type { Operation } from "../conventions/json-patch.ts";
import { isLogicalName, toUuid } from "../conventions/scalars.ts";
import { defaultInterfaces, INTERFACE_NAMES } from "../drivers/hardware-types.ts";
import { NODE_MOVED, nodeEntry, portEntry } from "../notifications.ts";
import { ports } from "../ports/store.ts";
import { deleteConfigDrives } from "../provision/config-drive.ts";
import type { State } from "../provision/state-machine.ts";
import { refuseIfProtected } from "../provision/verbs.ts";
import { type Draft, duplicateNode, nodeLocked } from "./draft.ts";
import { conceal } from "./secrets.ts";
import { type Node, nodes } from "./store.ts";

const ENROLL_STATE_SINCE = 11;
const ANY_NAME_SINCE = 10;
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
const DELETABLE_STATES: State[] = ["enroll", "manageable", "available", "adopt failed"];

function checkName(name: string | null | undefined, version: number): void {
  if (typeof name !== "string") return;
  if (RESERVED_NAMES.includes(name))
    throw invalid(`The word "${name}" is reserved and can not be used as a node name.`);
  if (!isLogicalName(name) || toUuid(name) || (version < ANY_NAME_SINCE && !HOST_NAME.test(name))) {
    throw invalid(`Invalid name '${name}': a node's name has letters, digits and "-._~", and is not a UUID.`);
  }
}

export async function enrol(context: Context, values: Partial<Node>, version: number) {
  checkName(values.name, version);
  const given = nodes.build({
    ...values,
    uuid: values.uuid || crypto.randomUUID(),
    provision_state: version < ENROLL_STATE_SINCE ? "available" : "enroll",
    placement: randomPlacement(),
  });
  const { driver_info, instance_info } = given;
  const node = {
    ...given,
    ...defaultInterfaces(given),
    ...(await conceal(context.env, given, { driver_info, instance_info })),
  };
  const all = await context.db.get(bridges.all());
  requireKnownPlace(node, all);
  return change(context, async () => ({
    writes: [nodes.insert(node)],
    entries: [nodeEntry("baremetal.node.create.end", node)],
    result: { node, bridges: all },
    onDuplicate: (columns) => duplicateNode(node, columns),
  }));
}

function checkStateAllows(node: Node, changes: Partial<Node>): void {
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

export async function patchNode(
  draft: Draft,
  { patch, version, resetInterfaces }: PatchRequest,
): Promise<void> {
  const { node } = draft;
  const changes = applyPatch(nodes, node, patch, version);
  const releasesInstance =
    node.maintenance && patch.every((each) => each.op === "remove" && each.path === "/instance_uuid");
  if (node.work && !releasesInstance) {
    if (node.work.kind === "power" || node.work.failure) throw nodeLocked(draft);
    throw conflict(`Node ${node.uuid} can not be updated while a state transition is in progress.`);
  }
  checkName(changes.name, version);
  if (resetInterfaces && changes.driver) {
    for (const field of INTERFACE_NAMES.map((name) => `${name}_interface` as const)) {
      if (!patch.some((operation) => operation.path === `/${field}`)) changes[field] = null;
    }
  }
  checkStateAllows(node, changes);
  draft.set({ ...(await conceal(draft.context.env, node, changes)), ...consequences(node, changes) });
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

/** So that a bridge does not go on serving a node that is gone. Nothing is left to retry it, so it may be lost. */
async function abandonWork({ context, node }: Draft, bridge: string): Promise<void> {
  for (const name of ["commands.cancel", "netboot.clear"] as const) {
    await sendCommand(
      context.env,
      { bridge, node: node.uuid, id: crypto.randomUUID(), waitMs: 10_000 },
      name,
      {},
    );
  }
}

export function deleteNode(draft: Draft): void {
  const { node } = draft;
  const bridge = draft.bridges.find((each) => each.uuid === node.work_bridge);
  // In maintenance, a node can be deleted from under work that only waits, for its agent or for its bridge.
  if (node.reservation !== null && (bridge?.connected || !node.maintenance)) throw nodeLocked(draft);
  if (node.instance_uuid && !node.maintenance)
    throw conflict(`Node ${node.uuid} is associated with instance ${node.instance_uuid}.`);
  refuseIfProtected(draft);
  if (!node.maintenance && !DELETABLE_STATES.includes(node.provision_state)) {
    throw conflict(
      `Can not delete node "${node.uuid}" while it is in provision state "${node.provision_state}". ` +
        `Valid provision states to perform deletion are: ${DELETABLE_STATES.join(", ")}, or set the node into maintenance mode`,
    );
  }
  draft.removed = true;
  draft.writes.push(ports.removeAll(draft.ports));
  draft.entries.push(...draft.ports.map((port) => portEntry("delete", port, node)));
  draft.note("baremetal.node.delete.end");
  draft.afterwards.push(() => deleteConfigDrives(draft.context.env, node.uuid));
  if (bridge) draft.afterwards.push(() => abandonWork(draft, bridge.uuid));
}
