/** A field for each parameter: `be/vcpus`, `hv/acpi`, `ndp/ssh_port`. */
import { HYPERVISOR_DEFAULTS } from "../../bridges/protocol/hypervisor-parameters.ts";
import { BACKEND_DEFAULTS, NODE_DEFAULTS, type Parameters } from "../parameters/parameter-schema.ts";
import { type Fields, field, type Kind } from "./field.ts";

/** The others have their name as their title. */
const TITLES: Record<string, string> = {
  "be/auto_balance": "Auto_balance",
  "be/maxmem": "ConfigMaxMem",
  "be/minmem": "ConfigMinMem",
  "be/vcpus": "ConfigVCPUs",
  "hv/acpi": "ACPI",
  "hv/boot_order": "Boot_order",
  "hv/cdrom_image_path": "CDROM_image_path",
  "hv/cpu_type": "cpu_type",
  "hv/disk_type": "Disk_type",
  "hv/initrd_path": "Initrd_path",
  "hv/kernel_path": "Kernel_path",
  "hv/nic_type": "NIC_type",
  "hv/pae": "PAE",
  "hv/pci_pass": "pci_pass",
  "hv/vnc_bind_address": "VNC_bind_address",
  "ndp/exclusive_storage": "ExclusiveStorage",
  "ndp/oob_program": "OutOfBandProgram",
  "ndp/ovs": "OpenvSwitch",
  "ndp/ovs_link": "OpenvSwitchLink",
  "ndp/ovs_name": "OpenvSwitchName",
  "ndp/spindle_count": "SpindleCount",
};

/** Where the type of the default does not tell. */
const KINDS: Record<string, Kind> = { "be/maxmem": "unit", "be/minmem": "unit", "ndp/cpu_speed": "float" };
const KIND_OF_TYPE: Record<string, Kind> = { boolean: "bool", number: "number" };

/** Those of Xen, LXC and chroot, with a value of their type. Clients may ask for them, but no instance has them. */
const OF_OTHER_HYPERVISORS: Parameters = {
  blockdev_prefix: "",
  bootloader_args: "",
  bootloader_path: "",
  cpu_cap: 0,
  cpu_weight: 0,
  cpuid: "",
  device_model: "",
  devices: "",
  drop_capabilities: "",
  extra_cgroups: "",
  extra_config: "",
  init_script: "",
  num_ttys: 0,
  pae: false,
  pci_pass: "",
  startup_timeout: 0,
  use_bootloader: false,
  vif_script: "",
  vif_type: "",
  viridian: false,
};

/** Leaves out those that only the cluster can set. */
export function ofInstanceLevel({ migration_bandwidth, migration_mode, migration_port, ...own }: Parameters) {
  return own;
}

const family =
  (prefix: string, noun: string, examples: Parameters) =>
  <Item>(inForce: (item: Item) => Parameters): Fields<Item> =>
    Object.fromEntries(
      Object.entries(examples).map(([parameter, example]) => {
        const name = `${prefix}/${parameter}`;
        const kind = KINDS[name] ?? KIND_OF_TYPE[typeof example] ?? "other";
        const doc = `The "${parameter}" ${noun} parameter`;
        return [name, field(TITLES[name] ?? name, kind, doc, (item: Item) => inForce(item)[parameter])];
      }),
    );

export const backendFields = family("be", "backend", BACKEND_DEFAULTS);
export const nodeParameterFields = family("ndp", "node", NODE_DEFAULTS);
export const hypervisorFields = family("hv", "hypervisor", {
  ...OF_OTHER_HYPERVISORS,
  ...ofInstanceLevel(HYPERVISOR_DEFAULTS.kvm),
});
