import ipaddr from "ipaddr.js";
import * as v from "valibot";
import { whole } from "../../settings/number-schema.ts";
import { hardwareTypes } from "../drivers/hardware-types.ts";

/** Upstream's names. Its `ramdisk-error`, `validate-interfaces` and `ports` always run. */
const HOOKS = [
  "architecture",
  "memory",
  "cpus",
  "root-device",
  "boot-mode",
  "cpu-capabilities",
  "pci-devices",
  "extra-hardware",
  "parse-lldp",
  "local-link-connection",
  "physical-network",
] as const;

export type HookName = (typeof HOOKS)[number];

const collector = v.pipe(v.string(), v.regex(/^[\w-]{1,64}$/, "expected a name like extra-hardware"));
const cidr = v.pipe(
  v.string(),
  v.check((text) => ipaddr.isValidCIDR(text), "expected a network like 10.1.0.0/24"),
);

export const inspectionSettings = {
  inspection_collectors: v.optional(
    v.pipe(
      v.array(collector),
      v.maxLength(16),
      v.check((names) => names.includes("default"), "expected default among them"),
    ),
    ["default", "logs"],
  ),
  inspection_kernel_arguments: v.optional(
    v.pipe(
      v.string(),
      v.regex(/^[\w .,:=/@+-]{0,500}$/, "expected at most 500 letters, digits, spaces and _.,:=/@+-"),
    ),
    "",
  ),
  inspection_hooks: v.optional(
    v.array(v.picklist(HOOKS)),
    HOOKS.filter((name) => name !== "cpu-capabilities"),
  ),
  inspection_add_ports: v.optional(v.picklist(["all", "active", "pxe", "disabled"]), "all"),
  inspection_keep_ports: v.optional(v.picklist(["all", "present", "added"]), "all"),
  inspection_update_pxe_enabled: v.optional(v.boolean(), true),
  inspection_physical_networks: v.optional(
    v.record(cidr, v.pipe(v.string(), v.nonEmpty(), v.maxLength(64))),
    {},
  ),
  inspection_pci_aliases: v.optional(
    v.record(
      v.pipe(
        v.string(),
        v.regex(/^[\da-f]{4}:[\da-f]{4}$/, "expected a vendor and a product like 10de:20b5"),
      ),
      v.pipe(v.string(), v.regex(/^[\w.-]{1,64}$/, "expected a capability's name")),
    ),
    {},
  ),
  inspection_rules_mask_secrets: v.optional(v.picklist(["always", "sensitive", "never"]), "always"),
  auto_discovery: v.optional(v.boolean(), false),
  auto_discovery_driver: v.optional(v.picklist([...hardwareTypes.keys()]), "redfish"),
  /** Of those that are still in `enroll`. Anyone on a provisioning network can make machines up. */
  auto_discovery_max_nodes: v.optional(whole(1, 10_000), 200),
};
