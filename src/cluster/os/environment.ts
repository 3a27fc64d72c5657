/** An instance, in the variables that Ganeti gives an OS's scripts. The host adds the OS's own, and the disks' paths. */
import type { Installation } from "../../bridges/protocol/os.ts";
import type { Context } from "../../context.ts";
import { isJsonObject } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { type Disk, disksOn } from "../disks/disk-schema.ts";
import type { Instance, Nic } from "../instances/store.ts";
import type { StepContext } from "../jobs/step.ts";
import { type Network, networks } from "../networks/store.ts";
import { backendParameters, hypervisorParameters, nicParameters } from "../parameters/filled.ts";
import type { NicParameters } from "../parameters/parameter-schema.ts";
import { shown } from "../parameters/typing.ts";
import { choiceOf } from "./parameters.ts";

/** Ganeti's own networks, not Neutron's. */
export async function networksOf({ db }: Context, nics: Nic[]): Promise<Map<string | null, Network>> {
  const ids = nics.flatMap(({ network, port }) => (network && !port ? [network] : []));
  const found = ids.length > 0 ? await db.get(networks.all(isAmong(networks.table.uuid, ids))) : [];
  return new Map(found.map((network) => [network.uuid, network]));
}

/** Null and undefined set no variable. */
const prefixed = (prefix: string, values: object) =>
  Object.entries(values)
    .filter(([, value]) => value !== null && value !== undefined)
    .map(([name, value]) => [prefix + name.replaceAll("-", "_"), shown(value)]);

const diskVariables = ({ mode, uuid, size, name, volume }: Disk) => ({
  ACCESS: mode,
  UUID: uuid,
  SIZE: size,
  NAME: name,
  BACKEND_TYPE: "path" in volume ? `file:${volume.driver ?? "loop"}` : "block",
});

const nicVariables = (nic: Nic, { mode, link }: NicParameters, network: Network | undefined) => ({
  MAC: nic.mac,
  UUID: nic.uuid,
  NAME: nic.name,
  IP: nic.ip,
  MODE: mode,
  BRIDGE: mode === "bridged" ? link : null,
  LINK: link || null,
  NETWORK_NAME: network?.name,
  NETWORK_UUID: nic.network,
  NETWORK_TAGS: network?.tags.join(" "),
  NETWORK_SUBNET: network?.network,
  NETWORK_GATEWAY: network?.gateway,
  NETWORK_SUBNET6: network?.network6,
  NETWORK_GATEWAY6: network?.gateway6,
  NETWORK_MAC_PREFIX: network?.mac_prefix,
});

async function environmentOf(context: StepContext, instance: Instance): Promise<Record<string, string>> {
  const { cluster } = context;
  const { disks, nics } = instance;
  const hvparams = hypervisorParameters(cluster, instance);
  const known = await networksOf(context, nics);
  return Object.fromEntries([
    ...prefixed("", { HYPERVISOR: instance.hypervisor, DISK_COUNT: disks.length, NIC_COUNT: nics.length }),
    ...prefixed("INSTANCE_", {
      NAME: instance.name,
      OS: instance.os,
      UUID: instance.uuid,
      CTIME: Number(instance.created_at) / 1000,
      MTIME: Number(instance.updated_at ?? instance.created_at) / 1000,
      PRIMARY_NODE: instance.primary_node,
      SECONDARY_NODES: instance.secondary_node ?? "",
    }),
    ...prefixed("INSTANCE_BE_", backendParameters(cluster, instance)),
    ...prefixed("INSTANCE_HV_", hvparams),
    ...disks.flatMap((disk, index) =>
      prefixed(`DISK_${index}_`, { ...diskVariables(disk), FRONTEND_TYPE: hvparams.disk_type }),
    ),
    ...nics.flatMap((nic, index) =>
      prefixed(`NIC_${index}_`, {
        ...nicVariables(nic, nicParameters(cluster, nic), known.get(nic.network)),
        FRONTEND_TYPE: hvparams.nic_type,
      }),
    ),
  ]);
}

/** With the secret parameters of the running opcode. */
export async function describeInstallation(context: StepContext, instance: Instance): Promise<Installation> {
  const { osparams_secret: secret, debug_level } = await context.params();
  return {
    ...(await choiceOf(context, instance, isJsonObject(secret) ? secret : {})),
    environment: await environmentOf(context, instance),
    disks: disksOn(instance.disks, instance.primary_node),
    debugLevel: Number(debug_level),
  };
}
