import { or, sql } from "drizzle-orm";
import type * as v from "valibot";
import type { Context } from "../../context.ts";
import { type BatchPlanner, textsIn } from "../../imports/interface.ts";
import { isAmong } from "../../resources/page.ts";
import { alreadyExists, unknownEntity, wrongInput } from "../conventions/errors.ts";
import { addInstance, claimsOf, saveInstance } from "../instances/saving.ts";
import { claims, type Instance, instances } from "../instances/store.ts";
import { holdsAddress } from "../networks/addresses.ts";
import { networks } from "../networks/store.ts";
import { nodes } from "../nodes/store.ts";
import { supportedHypervisor } from "../parameters/kinds.ts";
import { carryEach, type Losses, refreshed } from "./carrying.ts";
import { disksOf } from "./disks.ts";
import { instanceDocument } from "./document-schema.ts";
import { carryBackend, carryHypervisor, carryNic, carryOs } from "./parameters.ts";

function rowOf(document: v.InferOutput<typeof instanceDocument>, losses: Losses): Instance {
  const { os, admin_state, admin_state_source, disks_active, network_port, forthcoming } = document;
  const hypervisor = supportedHypervisor(document.hypervisor);
  return instances.build({
    ...losses.record(document),
    ...{ os, hypervisor, admin_state, admin_state_source, disks_active, network_port, forthcoming },
    ...disksOf(document.disk_template, document.disks, document["pnode.uuid"]),
    primary_node: document["pnode.uuid"],
    hvparams: carryHypervisor(losses, "hvparams", [hypervisor, "instance"], document.custom_hvparams),
    beparams: carryBackend(losses, document.custom_beparams),
    osparams: carryOs(losses, "osparams", document.custom_osparams),
    nics: document.nics.map((nic) => ({ ...nic, nicparams: carryNic(nic.nicparams) })),
  });
}

const heldByOthers = ({ db }: Context, row: Instance) =>
  db.get({
    statement: sql`select pool, value from ${claims} where instance != ${row.uuid} and (pool, value) in (
      select wanted.value ->> 0, wanted.value ->> 1 from json_each(${JSON.stringify(claimsOf(row))}) as wanted)`,
    decode: (rows) => rows.map(({ pool, value }) => `${pool} ${value}`),
  });

export const importInstances: BatchPlanner = async (call, batch) => {
  const { items, planned } = batch;
  const among = (key: "uuid" | "name") => isAmong(instances.table[key], textsIn(items, key));
  const [found, allNodes, pools] = await call.db.read(
    instances.all(or(among("uuid"), among("name"))),
    nodes.all(),
    networks.all(),
  );

  function requireSurroundings({ primary_node, secondary_node, nics }: Instance): void {
    for (const node of [primary_node, secondary_node ?? primary_node])
      if (!allNodes.some(({ uuid }) => uuid === node) && !planned.get(`node ${node}`))
        throw unknownEntity(`Its node ${node} was not carried.`);
    for (const { network, ip } of nics) {
      if (!network) continue;
      const subnet = pools.find(({ uuid }) => uuid === network)?.network ?? planned.get(`network ${network}`);
      if (typeof subnet !== "string") throw unknownEntity(`Its network ${network} was not carried.`);
      if (ip && !holdsAddress(subnet, ip)) throw wrongInput(`Its address ${ip} is outside ${subnet}.`);
    }
  }

  async function claim(row: Instance): Promise<void> {
    const own = claimsOf(row).map((each) => each.join(" "));
    const [taken = own.find((each, at) => own.indexOf(each) < at || planned.get(each))] = await heldByOthers(
      call,
      row,
    );
    if (taken) throw alreadyExists(`Its ${taken.replace(/\/\S+/, "")} is in use already.`);
    for (const each of own) planned.set(each, true);
  }

  return carryEach(call, batch, instanceDocument, async (document, losses, isOpen) => {
    const stored = found.find(({ uuid }) => uuid === document.uuid);
    const row = { ...rowOf(document, losses), sealed: stored?.sealed ?? null };
    const carried = stored
      ? refreshed(instances, [stored, row], isOpen, () => saveInstance(stored, row))
      : { ...addInstance(row), outcome: "created" as const };
    if (!carried.writes) return carried;
    if (found.some(({ uuid, name }) => name === row.name && uuid !== row.uuid))
      throw alreadyExists("Rackwire has another instance of that name.");
    requireSurroundings(row);
    await claim(row);
    return carried;
  });
};
