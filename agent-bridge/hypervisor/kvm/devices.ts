/** A guest's drives and NICs, in the form that both QEMU's command line and QMP take. */
import type { Guest, GuestNic, Runtime } from "../../../src/bridges/protocol/guests.ts";
import type { KvmParameters } from "../../../src/bridges/protocol/hypervisor-parameters.ts";
import { CommandFailure } from "../../handler.ts";

export type Options = Record<string, string | number | boolean | undefined>;

/** The PCI slots of what is not plugged in and out. The chipset has 0 and 1, and on q35 also 31. */
export const SLOTS = {
  display: 2,
  scsi: 3,
  balloon: 4,
  entropy: 5,
  agent: 6,
  usb: 7,
  firstFree: 8,
  last: 30,
};

const BUSES = { paravirtual: "pci", ide: "ide", scsi: "scsi", "scsi-hd": "scsi", "scsi-cd": "scsi" } as const;
type Bus = (typeof BUSES)[keyof typeof BUSES];

/** A disk's block node, or a NIC's back end. QEMU allows 31 characters. */
export const nodeName = (key: string) => `n-${key.replaceAll("-", "").slice(0, 28)}`;
export const deviceId = (key: string) => `d-${key}`;

const isCdrom = (key: string) => key === "cdrom" || key === "cdrom2";

/** `key` is as in a runtime's `places`. */
export function busOf({ nics }: Pick<Guest, "nics">, parameters: KvmParameters, key: string): Bus {
  if (key === "seed" || nics.some(({ uuid }) => uuid === key)) return "pci";
  // A BIOS boots a CD only from a drive that it knows to be one.
  if (key === "cdrom" && parameters.boot_order === "cdrom") return "ide";
  return BUSES[(isCdrom(key) && parameters.cdrom_disk_type) || parameters.disk_type];
}

/** Gives each new device the first free place on its bus. */
export function withPlaces(
  guest: Pick<Guest, "nics">,
  parameters: KvmParameters,
  taken: Runtime["places"],
  keys: string[],
): Runtime["places"] {
  const firstSlot = Math.max(SLOTS.firstFree, parameters.kvm_pci_reservations);
  const lastTarget = parameters.scsi_controller_type === "lsi" ? 6 : 63;
  const ranges = { pci: [firstSlot, SLOTS.last], ide: [0, 3], scsi: [0, lastTarget] } as const;
  const places = { ...taken };
  for (const key of keys) {
    const bus = busOf(guest, parameters, key);
    const [first, last] = ranges[bus];
    const neighbours = Object.keys(places).filter((other) => busOf(guest, parameters, other) === bus);
    let place: number = first;
    while (neighbours.some((other) => places[other] === place)) place++;
    if (place > last)
      throw new CommandFailure("refused", `The guest's ${bus} bus has no room for another device.`);
    places[key] = place;
  }
  return places;
}

export const pciAddress = (slot: number) => ({ addr: `0x${slot.toString(16)}` });

export interface Drive {
  key: string;
  path: string;
  isBlockDevice: boolean;
  readOnly: boolean;
  /** Another host may take it over, and must not find stale pages of it in its cache. */
  isShared?: boolean;
}

/** Always raw: a guest could write any header into its disk, and have a probe open another file. */
export function driveBackend(
  parameters: KvmParameters,
  { key, path, isBlockDevice, readOnly, isShared }: Drive,
) {
  const isDirect = isShared || (parameters.disk_cache === "none" && key !== "seed" && !isCdrom(key));
  const both = { "read-only": readOnly, discard: parameters.disk_discard, cache: { direct: isDirect } };
  const aio = parameters.disk_aio === "native" && !isDirect ? "threads" : parameters.disk_aio;
  const file = { driver: isBlockDevice ? "host_device" : "file", filename: path, aio, ...both };
  return { driver: "raw", "node-name": nodeName(key), file, ...both };
}

export function driveDevice(
  { guest, machine, places }: Runtime,
  parameters: KvmParameters,
  key: string,
): Options {
  const place = places[key] ?? 0;
  const medium = isCdrom(key) ? "cd" : "hd";
  const onIde = machine.includes("q35")
    ? { bus: `ide.${place}` }
    : { bus: `ide.${place >> 1}`, unit: place % 2 };
  const onBus = {
    pci: { driver: "virtio-blk-pci", ...pciAddress(place) },
    ide: { driver: `ide-${medium}`, ...onIde },
    scsi: { driver: `scsi-${medium}`, bus: "scsi.0", "scsi-id": place },
  };
  return {
    ...onBus[busOf(guest, parameters, key)],
    id: deviceId(key),
    drive: nodeName(key),
    serial: key.slice(0, 20),
    "write-cache": parameters.disk_cache === "writethrough" ? "off" : "on",
  };
}

const queuesOf = ({ nic_type, virtio_net_queues }: KvmParameters) =>
  nic_type === "paravirtual" && virtio_net_queues > 1 ? virtio_net_queues : undefined;

/** QEMU makes the tap, so it goes when QEMU does. */
export const nicBackend = (
  parameters: KvmParameters,
  nic: GuestNic,
  tap: string,
  hasVhost: boolean,
): Options => ({
  type: "tap",
  id: nodeName(nic.uuid),
  ifname: tap,
  script: "no",
  downscript: "no",
  vnet_hdr: parameters.vnet_hdr && parameters.nic_type === "paravirtual",
  vhost: hasVhost && parameters.vhost_net && parameters.nic_type === "paravirtual",
  queues: queuesOf(parameters),
});

export function nicDevice({ places }: Runtime, parameters: KvmParameters, { uuid, mac }: GuestNic): Options {
  const queues = queuesOf(parameters);
  return {
    driver: parameters.nic_type === "paravirtual" ? "virtio-net-pci" : parameters.nic_type,
    id: deviceId(uuid),
    netdev: nodeName(uuid),
    mac,
    ...pciAddress(places[uuid] ?? 0),
    ...(queues && { mq: true, vectors: 2 * queues + 2 }),
  };
}
