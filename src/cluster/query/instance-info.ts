/** `GET /2/instances/NAME/info`: a job, since it asks the hosts how things are now. */
import * as v from "valibot";
import { unknownEntity } from "../conventions/errors.ts";
import { byHostName, serialNumber } from "../conventions/record.ts";
import { flag, nonEmpty } from "../conventions/scalars.ts";
import { diskInfo } from "../disks/info.ts";
import { instanceLock } from "../instances/finding.ts";
import { instances, type Nic } from "../instances/store.ts";
import type { Feature } from "../jobs/feature.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import { addressesInUse, addressMap } from "../networks/addresses.ts";
import { networkNamed } from "../networks/store.ts";
import {
  backendParameters,
  hypervisorParameters,
  nicParameters,
  osParameters,
} from "../parameters/filled.ts";
import { changeTime, creationTime } from "./field.ts";
import { type InstanceItem, readInstances } from "./instance-reading.ts";
import { mayStopItself } from "./instance-status.ts";
import { ofInstanceLevel } from "./parameter-fields.ts";

async function runState(context: PlanContext, { cluster, instance, primary: { node } }: InstanceItem) {
  if (node.offline) {
    context.log(
      ` - WARNING: Primary node ${node.name} is marked offline, returning static information only for instance ${instance.name}`,
    );
    return null;
  }
  const { state } = await context.ask(node.uuid, "guests.look", { uuid: instance.uuid });
  if (state === "userdown") return mayStopItself(cluster, instance) ? "user down" : "down";
  if (state !== "stopped") return "up";
  if (instance.admin_state === "offline") return "offline";
  return instance.admin_state === "down" && instance.admin_state_source === "user" ? "user down" : "down";
}

/** As upstream stores it: what is not set is left out, and each map has a digit for each address. */
async function networkInfo({ db }: PlanContext, uuid: string) {
  const [pool, used] = await db.read(networkNamed(uuid), addressesInUse({ uuid }));
  if (!pool) return undefined;
  const { name, tags, network, gateway, network6, gateway6, mac_prefix } = pool;
  const optional = Object.entries({ gateway, network6, gateway6, mac_prefix });
  return {
    name,
    uuid,
    tags,
    network,
    ...Object.fromEntries(optional.filter(([, value]) => value !== null)),
    reservations: addressMap(pool, used, "0", "1"),
    ext_reservations: addressMap(pool, pool.reserved, "0", "1"),
    serial_no: serialNumber(pool),
    ctime: creationTime(pool),
    mtime: changeTime(pool),
  };
}

async function nicInfo(context: PlanContext, { cluster, networkNames }: InstanceItem, nic: Nic) {
  const { name, uuid, ip, mac, network } = nic;
  const { mode, link, vlan } = nicParameters(cluster, nic);
  const about =
    network && ((await networkInfo(context, network)) ?? { name: networkNames.get(network), uuid: network });
  return [name, uuid, ip, mac, mode, link, vlan, network, about];
}

async function describe(context: PlanContext, name: string, isStatic: boolean) {
  const named = await context.db.get(byHostName(instances, name));
  if (!isStatic) context.lock(instanceLock(named?.name ?? name.toLowerCase()), "shared");
  const [item] = named ? await readInstances(context, { keys: [named.uuid], fields: ["status"] }) : [];
  if (!item) throw unknownEntity(`Instance '${name}' not known`);
  const { cluster, instance, primary, secondaries } = item;
  return {
    name: instance.name,
    uuid: instance.uuid,
    serial_no: serialNumber(instance),
    ctime: creationTime(instance),
    mtime: changeTime(instance),
    config_state: instance.admin_state,
    run_state: isStatic ? null : await runState(context, item),
    pnode: primary.node.name,
    pnode_group_uuid: primary.group.uuid,
    pnode_group_name: primary.group.name,
    snodes: secondaries.map(({ node }) => node.name),
    snodes_group_uuids: secondaries.map(({ group }) => group.uuid),
    snodes_group_names: secondaries.map(({ group }) => group.name),
    os: instance.os,
    nics: await Promise.all(instance.nics.map((nic) => nicInfo(context, item, nic))),
    disk_template: instance.disk_template,
    disks: await diskInfo(context, instance, isStatic),
    hypervisor: instance.hypervisor,
    network_port: instance.network_port,
    hv_instance: instance.hvparams,
    hv_actual: ofInstanceLevel(hypervisorParameters(cluster, instance)),
    be_instance: instance.beparams,
    be_actual: backendParameters(cluster, instance),
    os_instance: instance.osparams,
    os_actual: osParameters(cluster, instance),
  };
}

export const queryInstanceData = defineOpcode({
  id: "OP_INSTANCE_QUERY_DATA",
  params: { instances: v.tuple([nonEmpty]), static: flag(false), use_locking: flag(false) },
  async plan(context, params) {
    const info = await describe(context, params.instances[0], params.static);
    return { result: { [info.name]: info }, settled: { use_locking: !params.static } };
  },
});

export const queryFeature: Feature = { opcodes: [queryInstanceData] };
