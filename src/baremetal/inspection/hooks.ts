/** What follows for a node from its inventory. A fact that the machine does not tell leaves the node as it was. */
import type { JsonObject } from "../../json.ts";
import { readCapabilities } from "../drivers/instance-info.ts";
import { withCapabilities } from "./capabilities.ts";
import { nestRows } from "./extra-hardware.ts";
import type { Facts } from "./facts.ts";
import type { Findings } from "./findings.ts";
import { keepLldp, linkPorts, placePorts } from "./port-hooks.ts";
import { GIB, hintedDisk } from "./root-disk.ts";
import type { HookName } from "./settings-schema.ts";

/** Left for the partition table. */
const SPARE_GIB = 1;

const CPU_CAPABILITIES = {
  vmx: "cpu_vt",
  svm: "cpu_vt",
  aes: "cpu_aes",
  pse: "cpu_hugepages",
  pdpe1gb: "cpu_hugepages_1g",
  smx: "cpu_txt",
};

function setProperties({ draft }: Findings, found: JsonObject): void {
  const known = Object.entries(found).filter(([, value]) => value !== undefined);
  draft.set({ properties: { ...draft.node.properties, ...Object.fromEntries(known) } });
}

function setCapabilities({ draft }: Findings, found: Record<string, string | undefined>): void {
  draft.set({ properties: withCapabilities(draft.node.properties, found) });
}

export const hooks: Record<HookName, (findings: Findings, facts: Facts, isInBand: boolean) => void> = {
  architecture: (findings, { inventory }) =>
    setProperties(findings, { cpu_arch: inventory.cpu?.architecture || undefined }),
  memory: (findings, { inventory }) =>
    setProperties(findings, { memory_mb: inventory.memory?.physical_mb || undefined }),
  cpus: (findings, { inventory }) => setProperties(findings, { cpus: inventory.cpu?.count || undefined }),

  "root-device"(findings, { inventory, plugin_data }, isInBand) {
    // Hints are in the terms of a running kernel, which a BMC does not know.
    const hinted = isInBand ? hintedDisk(findings.draft.node.properties, inventory.disks ?? []) : undefined;
    const root_disk = hinted ?? plugin_data.root_disk;
    const local_gb = Math.max(0, Math.floor((root_disk?.size ?? 0) / GIB) - SPARE_GIB);
    Object.assign(findings.pluginData, { root_disk, local_gb });
    setProperties(findings, { local_gb });
  },

  "boot-mode"(findings, { inventory }, isInBand) {
    const boot_mode = inventory.boot?.current_boot_mode;
    const wanted = readCapabilities("properties", findings.draft.node.properties.capabilities).boot_mode;
    // The agent was booted in the wanted mode. A BMC only tells what the machine is set to for now.
    if (boot_mode && (isInBand || !wanted)) setCapabilities(findings, { boot_mode });
  },

  "cpu-capabilities"(findings, { inventory }) {
    const present = Object.entries(CPU_CAPABILITIES).filter(([flag]) => inventory.cpu?.flags?.includes(flag));
    setCapabilities(findings, Object.fromEntries(present.map(([, name]) => [name, "true"])));
  },

  "pci-devices"(findings, { plugin_data: { pci_devices } }) {
    const aliases = findings.draft.settings.inspection_pci_aliases;
    const found = pci_devices?.map((each) => aliases[`${each.vendor_id}:${each.product_id}`]);
    if (!found) return;
    for (const alias of Object.values(aliases)) {
      const count = found.filter((each) => each === alias).length;
      setCapabilities(findings, { [alias]: count > 0 ? String(count) : undefined });
    }
  },

  "extra-hardware"(findings) {
    const { data, ...others } = findings.pluginData;
    if (Array.isArray(data)) findings.pluginData = { ...others, extra: nestRows(data) };
  },

  "parse-lldp": keepLldp,
  "local-link-connection": linkPorts,
  "physical-network": placePorts,
};
