/** Keeps the Neutron ports of an instance's NICs in step with it, in the change that saves it. */
import type { Context } from "../../context.ts";
import { planGuestPorts } from "../../network/interface.ts";
import { isAmong } from "../../resources/page.ts";
import { type Changes, together } from "../conventions/record.ts";
import { saveInstance } from "../instances/saving.ts";
import type { Instance, Nic } from "../instances/store.ts";
import { nodes } from "../nodes/store.ts";
import type { PlannedNic } from "./planning.ts";

const portsOf = (nics: Nic[]) => nics.flatMap((nic) => nic.port ?? []);

async function placeOf({ db }: Context, { primary_node, target_node }: Instance) {
  const found = await db.get(nodes.all(isAmong(nodes.table.uuid, [primary_node, target_node])));
  const nameOf = (uuid: string | null) => found.find((node) => node.uuid === uuid)?.name;
  return {
    host: nameOf(primary_node) ?? "",
    target: target_node === primary_node ? undefined : nameOf(target_node),
  };
}

/** Makes, changes and removes ports so that `instance` can have these NICs in place of `former`. */
export async function plugNics(
  context: Context,
  instance: Instance,
  former: Nic[],
  planned: PlannedNic[],
): Promise<{ nics: Nic[]; changes: Changes }> {
  const dropped = portsOf(former).filter((id) => !portsOf(planned).includes(id));
  if (dropped.length === 0 && !planned.some((nic) => nic.portWish)) return { nics: planned, changes: {} };
  const place = await placeOf(context, instance);
  const { result, ...changes } = await planGuestPorts(context, async (ports) => {
    await ports.remove(dropped);
    const nics: Nic[] = [];
    for (const { portWish, ...nic } of planned) {
      const wish = portWish && { ...portWish, mac: nic.mac };
      const port =
        wish && (await (nic.port ? ports.change(nic.port, wish) : ports.create(instance, place, wish)));
      const addresses = port?.fixed_ips.map((each) => each.ip_address) ?? [];
      const ip = addresses.find((address) => !address.includes(":")) ?? addresses[0] ?? null;
      nics.push(port ? { ...nic, port: port.uuid, ip } : nic);
    }
    return nics;
  });
  return { nics: result, changes };
}

/** Binds the ports to the instance's primary node and, while it moves, to its target too. */
export async function followNics(context: Context, instance: Instance): Promise<Changes> {
  const ids = portsOf(instance.nics);
  if (ids.length === 0) return {};
  const place = await placeOf(context, instance);
  const { result: _none, ...changes } = await planGuestPorts(context, (ports) => ports.move(ids, place));
  return changes;
}

/** For values that may give the instance another primary node at one stroke. */
export async function saveWithPorts(context: Context, instance: Instance, values: Partial<Instance>) {
  const after = { ...instance, ...values, target_node: null };
  const isMoved = after.primary_node !== instance.primary_node;
  return together(saveInstance(instance, values), isMoved ? await followNics(context, after) : undefined);
}
