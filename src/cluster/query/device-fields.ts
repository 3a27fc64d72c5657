/** An instance's disks and NICs. Each property is a list, as `nic.macs`, and a field for each place, as `nic.mac/0`. */
import { DRBD_META_SIZE } from "../../bridges/protocol/disks.ts";
import type { Disk } from "../disks/disk-schema.ts";
import { MAX_DISKS } from "../disks/request.ts";
import type { Nic } from "../instances/store.ts";
import { MOST_NICS } from "../nics/planning.ts";
import { nicParameters } from "../parameters/filled.ts";
import { type Fields, field, type Kind } from "./field.ts";
import type { InstanceItem } from "./instance-reading.ts";

type Property<Device> = [
  one: string,
  title: string,
  all: string,
  listTitle: string,
  kind: Kind,
  what: string,
  get: (device: Device, item: InstanceItem) => unknown,
];

function deviceFields<Device>(
  noun: string,
  most: number,
  devicesOf: (item: InstanceItem) => Device[],
  properties: Property<Device>[],
): Fields<InstanceItem> {
  const fields: Fields<InstanceItem> = {};
  for (const [one, title, all, listTitle, kind, what, get] of properties) {
    fields[all] = field(listTitle, "other", `The ${what} of each ${noun}`, (item) =>
      devicesOf(item).map((device) => get(device, item) ?? null),
    );
    for (let index = 0; index < most; index++)
      fields[`${one}/${index}`] = field(
        `${title}/${index}`,
        kind,
        `The ${what} of ${noun} ${index}`,
        (item) => {
          const device = devicesOf(item)[index];
          return (device && get(device, item)) ?? undefined;
        },
      );
  }
  return fields;
}

const disks = deviceFields<Disk>("disk", MAX_DISKS, ({ instance }) => instance.disks, [
  ["disk.size", "Disk", "disk.sizes", "Disk_sizes", "unit", "size", (disk) => disk.size],
  [
    "disk.spindles",
    "DiskSpindles",
    "disk.spindles",
    "Disk_spindles",
    "number",
    "spindles",
    (disk) => disk.spindles,
  ],
  ["disk.name", "DiskName", "disk.names", "Disk_names", "text", "name", (disk) => disk.name],
  ["disk.uuid", "DiskUUID", "disk.uuids", "Disk_UUIDs", "text", "UUID", (disk) => disk.uuid],
]);

const parameter = (name: "mode" | "link" | "vlan", onlyInMode?: string) => (nic: Nic, item: InstanceItem) => {
  const filled = nicParameters(item.cluster, nic);
  return onlyInMode && filled.mode !== onlyInMode ? null : filled[name];
};

const networkName = (nic: Nic, { networkNames }: InstanceItem) => networkNames.get(nic.network ?? "");

const nics = deviceFields<Nic>("NIC", MOST_NICS, ({ instance }) => instance.nics, [
  ["nic.ip", "NicIP", "nic.ips", "NIC_IPs", "text", "IP address", (nic) => nic.ip],
  ["nic.mac", "NicMAC", "nic.macs", "NIC_MACs", "text", "MAC address", (nic) => nic.mac],
  ["nic.name", "NicName", "nic.names", "NIC_Names", "text", "name", (nic) => nic.name],
  ["nic.uuid", "NicUUID", "nic.uuids", "NIC_UUIDs", "text", "UUID", (nic) => nic.uuid],
  ["nic.mode", "NicMode", "nic.modes", "NIC_modes", "text", "mode", parameter("mode")],
  ["nic.link", "NicLink", "nic.links", "NIC_links", "text", "link", parameter("link")],
  ["nic.vlan", "NicVLAN", "nic.vlans", "NIC_VLANs", "text", "VLAN", parameter("vlan", "openvswitch")],
  ["nic.bridge", "NicBridge", "nic.bridges", "NIC_bridges", "text", "bridge", parameter("link", "bridged")],
  ["nic.network", "NicNetwork", "nic.networks", "NIC_networks", "text", "network", (nic) => nic.network],
  [
    "nic.network.name",
    "NicNetworkName",
    "nic.networks.names",
    "NIC_networks_names",
    "text",
    "network name",
    networkName,
  ],
]);

const usage = ({ size, volume }: Disk) => size + (volume.type === "drbd" ? DRBD_META_SIZE : 0);

export const diskAndNicFields: Fields<InstanceItem> = {
  ...disks,
  ...nics,
  "disk.count": field("Disks", "number", "Number of disks", ({ instance }) => instance.disks.length),
  "nic.count": field("NICs", "number", "Number of NICs", ({ instance }) => instance.nics.length),
  disk_usage: field(
    "DiskUsage",
    "unit",
    "The space that its disks take on each of its nodes",
    ({ instance }) => instance.disks.reduce((sum, disk) => sum + usage(disk), 0),
  ),
};
