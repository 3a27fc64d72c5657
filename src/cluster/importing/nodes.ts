/** A node is known by its name: a host that has joined already becomes Ganeti's node, and so does one that joins later. */
import { sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import type { BatchPlanner } from "../../imports/interface.ts";
import { saveNode } from "../config/saving.ts";
import { alreadyExists, unknownEntity, wrongState } from "../conventions/errors.ts";
import { type Changes, recordEntry } from "../conventions/record.ts";
import { groups } from "../groups/store.ts";
import { chores, hosts, sightings } from "../hosts/store.ts";
import { instancesOf } from "../nodes/finding.ts";
import { NO_BRIDGE, type Node, nodes, seemOneHost } from "../nodes/store.ts";
import { statesAfter } from "../parameters/host-parameters.ts";
import { carryEach, refreshed } from "./carrying.ts";
import { nodeDocument } from "./document-schema.ts";
import { carryNode } from "./parameters.ts";

/** All that its host has reported goes over to the new uuid. Its name must be free before that is stored. */
const replacing = (joined: Node, row: Node): Changes => ({
  writes: [
    sql`update ${nodes.table} set name = uuid where uuid = ${joined.uuid} and bridge = ${joined.bridge}`,
    guard(sql`changes() = 1`),
    nodes.insert(row),
    ...[hosts.table, chores.table, sightings].map(
      (table) => sql`update ${table} set node = ${row.uuid} where node = ${joined.uuid}`,
    ),
    ...nodes.remove(joined),
  ],
  entries: [recordEntry("node", "delete", joined), recordEntry("node", "create", row)],
});

const NO_STATES = { hv_state: {}, disk_state: {} };

export const importNodes: BatchPlanner = async (call, batch) => {
  const { items, planned } = batch;
  const [all, allGroups] = await call.db.read(nodes.all(), groups.all());
  const strangers = all.filter(
    ({ name, bridge }) => bridge !== NO_BRIDGE && !items.some((item) => item.name === name),
  );
  return carryEach(call, batch, nodeDocument, async (document, losses, isOpen) => {
    const {
      "group.uuid": group_uuid,
      offline,
      drained,
      master_candidate,
      master_capable,
      vm_capable,
    } = document;
    if (!allGroups.some(({ uuid }) => uuid === group_uuid) && !planned.get(`group ${group_uuid}`))
      throw unknownEntity("Its group was not carried.");
    const stored = all.find(({ uuid }) => uuid === document.uuid);
    const joined = all.find(({ uuid, name }) => name === document.name && uuid !== document.uuid);
    const row = nodes.build({
      bridge: NO_BRIDGE,
      ...(stored ?? joined),
      ...losses.record(document),
      ...{ group_uuid, offline, drained, master_candidate, master_capable, vm_capable },
      primary_ip: document.pip,
      secondary_ip: document.sip,
      ndparams: carryNode(losses, document.custom_ndparams),
      ...losses.attempt("hv_state and disk_state", () => statesAfter(NO_STATES, document)),
    });
    if (stored && joined) throw alreadyExists("Rackwire has another node of that name.");
    if (stored) return refreshed(nodes, [stored, row], isOpen, () => saveNode(stored, row));
    const twin = joined ? undefined : strangers.find((each) => seemOneHost(each, row));
    if (twin)
      throw wrongState(
        `Its host seems to have joined as ${twin.name}. Set name in that bridge's [hypervisor] to ${row.name}, remove the node ${twin.name}, and import again.`,
      );
    if (joined && (await call.db.get(instancesOf(joined))).length > 0)
      throw wrongState("Rackwire has another node of that name, with instances.");
    planned.set(`node ${row.uuid}`, true);
    if (joined) return { ...replacing(joined, row), outcome: "created" };
    return {
      writes: [nodes.insert(row), hosts.insert(hosts.build({ node: row.uuid }))],
      entries: [recordEntry("node", "create", row)],
      outcome: "created",
    };
  });
};
