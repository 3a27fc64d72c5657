/** Ganeti's objects, with what each refers to given by uuid. Only its configuration is read, so nodes may be down. */
import * as v from "valibot";
import { isJsonObject, type JsonObject } from "../../src/json.ts";
import type { Rapi } from "./ganeti-rapi.ts";

const RECORD = ["uuid", "name", "serial_no", "ctime", "mtime", "tags"];
const NIC_LISTS = {
  uuid: "nic.uuids",
  name: "nic.names",
  mac: "nic.macs",
  ip: "nic.ips",
  network: "nic.networks",
  nicparams: "custom_nicparams",
};

const FIELDS = {
  network: [
    "network",
    "gateway",
    "network6",
    "gateway6",
    "mac_prefix",
    "external_reservations",
    "group_list",
  ],
  group: ["alloc_policy", "custom_ndparams", "custom_diskparams", "custom_ipolicy"],
  node: [
    ...["pip", "sip", "group.uuid", "offline", "drained", "master_candidate", "master_capable", "vm_capable"],
    ...["custom_ndparams", "hv_state", "disk_state"],
  ],
  instance: [
    ...["os", "hypervisor", "disk_template", "disks_active", "network_port", "forthcoming", "pnode"],
    ...["admin_state", "admin_state_source", "custom_hvparams", "custom_beparams", "custom_osparams"],
    ...["disk.uuids", ...Object.values(NIC_LISTS)],
  ],
};

const FILTER_FIELDS = ["uuid", "watermark", "priority", "predicates", "action", "reason_trail"];

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Filters came with Ganeti 2.13. */
const hasFilters = ({ config_version }: JsonObject) => Number(config_version) >= 2_130_000;

function connectionsOf(group: JsonObject, networks: JsonObject[]) {
  const entries = networks.flatMap(({ uuid, group_list }) =>
    listOf(group_list)
      .map(listOf)
      .filter(([name]) => name === group.name)
      .map(([, mode, link, vlan = ""]) => [uuid, { mode, link, vlan }]),
  );
  return Object.fromEntries(entries);
}

const nicsOf = (instance: JsonObject) =>
  listOf(instance[NIC_LISTS.mac]).map((_, at) =>
    Object.fromEntries(Object.entries(NIC_LISTS).map(([key, list]) => [key, listOf(instance[list])[at]])),
  );

export async function readGaneti(rapi: Rapi) {
  const read = (resource: keyof typeof FIELDS) => rapi.query(resource, [...RECORD, ...FIELDS[resource]]);
  const info = await rapi.get("/2/info", v.custom<JsonObject>(isJsonObject));
  const [networks, groups, nodes] = [await read("network"), await read("group"), await read("node")];
  const nodeNamed = new Map(nodes.map((node) => [node.name, node]));
  const master = nodeNamed.get(info.master);
  const first = groups.find(({ name }) => name === "default")?.uuid ?? master?.["group.uuid"];
  return {
    cluster: { ...info, "master.uuid": master?.uuid },
    networks,
    groups: groups.map(
      (group): JsonObject => ({
        ...group,
        networks: connectionsOf(group, networks),
        is_first: group.uuid === first,
      }),
    ),
    nodes,
    instances: (await read("instance")).map(
      (instance): JsonObject => ({
        ...instance,
        "pnode.uuid": nodeNamed.get(instance.pnode)?.uuid,
        nics: nicsOf(instance),
      }),
    ),
    filters: hasFilters(info) ? await rapi.query("filter", FILTER_FIELDS) : [],
  };
}

/** The instance with its disks, or why they are not known. */
export async function withDisks(rapi: Rapi, instance: JsonObject): Promise<JsonObject | string> {
  if (listOf(instance["disk.uuids"]).length === 0) return { ...instance, disks: [] };
  const info = await rapi.staticInfo(String(instance.name));
  if (!info) return "Ganeti failed the job that reads its disks. Try `gnt-instance info --static` on it.";
  if (info.uuid !== instance.uuid || info.serial_no !== instance.serial_no)
    return "It changed while it was read. Import again.";
  return { ...instance, disks: info.disks };
}
