import { sql } from "drizzle-orm";
import type { BatchPlanner } from "../../imports/interface.ts";
import { saveGroup } from "../config/saving.ts";
import { alreadyExists, unknownEntity } from "../conventions/errors.ts";
import { type Changes, recordEntry } from "../conventions/record.ts";
import { type Group, groups } from "../groups/store.ts";
import { networks } from "../networks/store.ts";
import { nodes } from "../nodes/store.ts";
import { checkNicParameters } from "../parameters/checking.ts";
import { carryEach, refreshed } from "./carrying.ts";
import { groupDocument } from "./document-schema.ts";
import { carryDisks, carryNode, carryPolicy } from "./parameters.ts";

/** The hosts that have joined go over to the new one. Its name must be free before it is stored. */
const replacing = (former: Group, row: Group): Changes => ({
  writes: [
    sql`update ${groups.table} set name = uuid where uuid = ${former.uuid}`,
    groups.insert(row),
    sql`update ${nodes.table} set group_uuid = ${row.uuid} where group_uuid = ${former.uuid}`,
    ...groups.remove(former),
  ],
  entries: [recordEntry("group", "delete", former), recordEntry("group", "create", row)],
});

export const importGroups: BatchPlanner = async (call, batch) => {
  const { planned } = batch;
  const [all, pools] = await call.db.read(groups.all(), networks.all());
  return carryEach(call, batch, groupDocument, (document, losses, isOpen) => {
    const connections = Object.entries(document.networks).filter(([uuid, reach]) =>
      losses.attempt(`the network ${uuid}`, () => {
        checkNicParameters(reach);
        if (pools.some((pool) => pool.uuid === uuid) || planned.get(`network ${uuid}`)) return true;
        throw unknownEntity("It was not carried.");
      }),
    );
    const stored = all.find(({ uuid }) => uuid === document.uuid);
    const row = groups.build({
      ...stored,
      ...losses.record(document),
      alloc_policy: document.alloc_policy,
      ndparams: carryNode(losses, document.custom_ndparams),
      diskparams: carryDisks(losses, document.custom_diskparams),
      ipolicy: carryPolicy(losses, document.custom_ipolicy),
      networks: Object.fromEntries(connections),
    });
    const namesake = all.find(({ uuid, name }) => name === row.name && uuid !== row.uuid);
    if (stored && namesake) throw alreadyExists("Rackwire has another group of that name.");
    if (stored) return refreshed(groups, [stored, row], isOpen, () => saveGroup(stored, row));
    planned.set(`group ${row.uuid}`, true);
    const former = namesake ?? all.find(({ name }) => document.is_first && name === "default");
    if (former) return { ...replacing(former, row), outcome: "created" };
    return {
      writes: [groups.insert(row)],
      entries: [recordEntry("group", "create", row)],
      outcome: "created",
    };
  });
};
