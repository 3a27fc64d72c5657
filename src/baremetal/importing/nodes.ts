/** A node arrives as it is, with no work on it, so nothing reaches its machine. */
import * as v from "valibot";
import { machineBridges } from "../../bridges/store.ts";
import { conflict, invalid } from "../../errors.ts";
import { allocationEntry } from "../allocations/allocating.ts";
import { allocationOfNode, allocations } from "../allocations/store.ts";
import { instanceHome } from "../boot/instance.ts";
import { randomPlacement } from "../conductors/placement.ts";
import type { OwnOf } from "../conventions/collection.ts";
import { uuid } from "../conventions/scalars.ts";
import { trait } from "../conventions/traits-schema.ts";
import { MAX_VERSION } from "../conventions/versions.ts";
import { checkName } from "../nodes/editing.ts";
import { requireRoomForWork } from "../nodes/room.ts";
import { conceal, reveal } from "../nodes/secrets.ts";
import { type Node, nodes } from "../nodes/store.ts";
import { SUBRESOURCES } from "../nodes/view.ts";
import { NODE_MOVED, NODE_REWIRED, nodeEntry } from "../notifications.ts";
import { checkStoredConfigDrive } from "../provision/config-drive.ts";
import { STATES } from "../provision/state-machine.ts";
import { raidConfig } from "../raid/config-schema.ts";
import { MOST_TRAITS } from "../traits/editing.ts";
import { chooseInterfaces } from "./interfaces.ts";
import { withoutSecrets } from "./masks.ts";
import { textOf } from "./reading.ts";
import type { Arrival, RowKind } from "./rows.ts";

type Own = OwnOf<typeof nodes>;

const UNDER_WAY = /(ing|wait|call-back|hold)$/;
/** The session of an agent that answers to the source, and notes that only Rackwire's own work may make. */
const NOT_CARRIED = ["agent_url", "instance_script", "boot_media", "last_errand"];

export const traitList = v.pipe(
  v.array(trait),
  v.transform((names) => [...new Set(names)].sort()),
);

function checkParent({ parents, row: node, dropped }: Arrival<Own>): void {
  if (node.parent_node === null) return;
  if (node.parent_node !== node.uuid && parents.need("node", node.parent_node, "parent").owner === node.owner)
    return;
  dropped.push({ field: "parent_node", reason: "A parent must be another node with the same owner." });
  node.parent_node = null;
}

function cleanNotes(node: Node): void {
  for (const field of ["driver_internal_info", "clean_step", "deploy_step", "service_step"] as const)
    node[field] = withoutSecrets(field, node[field]);
  for (const key of NOT_CARRIED) delete node.driver_internal_info[key];
}

/** What an earlier import wrote, and the source has since let go of. */
async function followChanges({ call, row: node, stored, writes, entries }: Arrival<Own>): Promise<void> {
  if (!stored) return;
  if (node.conductor_group !== stored.conductor_group)
    entries.push(nodeEntry(NODE_MOVED, node, { conductor_group: node.conductor_group }));
  if (node.network_interface !== stored.network_interface) entries.push(nodeEntry(NODE_REWIRED, node));
  const ended =
    node.allocation_uuid !== stored.allocation_uuid && (await call.db.get(allocationOfNode(node.uuid)));
  if (!ended) return;
  writes.push(...allocations.remove(ended));
  entries.push(allocationEntry("delete", ended));
}

export const nodeKind: RowKind<Own> = {
  resource: nodes,
  subject: "node",
  unique: [["name"], ["instance_uuid"]],
  ignored: ["reservation", ...SUBRESOURCES.map(({ name }) => name)],
  expendable: ["power_state", "boot_mode", "target_raid_config", "network_data"],
  schemas: {
    provision_state: v.picklist(STATES, "Rackwire has no such state"),
    target_provision_state: v.picklist(STATES, "Rackwire has no such state"),
    power_state: v.picklist(["power on", "power off"]),
    boot_mode: v.picklist(["uefi", "bios"]),
    allocation_uuid: uuid,
    traits: v.pipe(traitList, v.maxLength(MOST_TRAITS)),
    target_raid_config: v.custom(
      (config) => v.is(raidConfig, config),
      "not a RAID config that Rackwire takes",
    ),
  },
  sealed: (["driver_info", "instance_info"] as const).map((field) => ({
    field,
    reveal: (env, node) => reveal(env, node, field),
    conceal: (env, node) => conceal(env, node, { [field]: node[field] }),
  })),

  screen({ provision_state: state, target_power_state, driver_info }) {
    if (typeof state !== "string") throw invalid("It has no provision_state.");
    if (UNDER_WAY.test(state) || target_power_state) {
      const doing = target_power_state ? "changing its power" : `in the state "${state.slice(0, 30)}"`;
      throw conflict(`It is ${doing}. Let that end in the source, or abort it, and import again.`);
    }
    if (textOf(Object(driver_info).content).startsWith("** Redacted"))
      throw invalid("The source hides its driver_info from this user. Import as a system admin.");
  },

  admit(arrival) {
    const { parents, row: node, stored, dropped } = arrival;
    checkName(node.name, MAX_VERSION);
    chooseInterfaces(node, dropped);
    if (node.chassis_uuid) parents.need("chassis", node.chassis_uuid);
    checkParent(arrival);
    checkStoredConfigDrive(node.instance_info);
    cleanNotes(node);
    // Rackwire reads these from the BMC while it observes.
    node.health ??= stored?.health ?? null;
    node.power_state ??= stored?.power_state ?? null;
    node.placement = stored?.placement ?? randomPlacement();
    // Its allocation sets this, in the batch that stores it.
    if (node.allocation_uuid !== stored?.allocation_uuid) node.allocation_uuid = null;
    if (node.provision_state === "active" && instanceHome(node) !== "disk")
      arrival.remark = "Its instance boots from what the source serves. Rebuild it before it next restarts.";
  },

  async store(arrival) {
    requireRoomForWork(arrival.row);
    await followChanges(arrival);
  },

  entry: (action, node, changed) =>
    nodeEntry(`baremetal.node.${action}.end`, node, action === "update" ? { changed } : {}),

  /** Unlike an enrolment, an import may come before its bridges. */
  async notes({ db }, carried) {
    const all = await db.get(machineBridges());
    const isServed = ({ conductor_group, driver }: Node) =>
      all.some((each) => each.conductor_group === conductor_group && each.hardware_types.includes(driver));
    const notes = carried
      .filter((node) => !isServed(node))
      .map((node) => `No bridge serves ${node.driver} in the conductor group "${node.conductor_group}" yet.`);
    return [...new Set(notes)];
  },
};
