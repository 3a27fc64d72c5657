/** The steps that the agent offers: the real one's, under its names and priorities, and a vendor's. */

export type StepKind = "clean" | "deploy" | "service";

const offered = (step: string, more?: object) => ({
  step,
  priority: 0,
  interface: "deploy",
  reboot_requested: false,
  ...more,
});
const takes = (required: string[], optional: string[] = []) => ({
  argsinfo: Object.fromEntries(
    [...required, ...optional].map((name) => [name, { required: required.includes(name) }]),
  ),
});
const abortable = <Step>(steps: Step[]) => steps.map((step) => ({ ...step, abortable: true }));

const burnIn = (...parts: string[]) => parts.map((part) => offered(`burnin_${part}`));
const raid = ["delete_configuration", "create_configuration"].map((step) =>
  offered(step, { interface: "raid" }),
);
const nvram = offered("clean_uefi_nvram", takes([], ["match_patterns"]));
const installing = [
  offered("apply_configuration", { interface: "raid", ...takes(["raid_config"], ["delete_existing"]) }),
  offered("write_image"),
  offered("inject_files", takes([], ["files", "verify_ca"])),
  offered("execute_bootc_install"),
];

const GENERIC = {
  clean: abortable([
    offered("erase_devices", { priority: 10 }),
    offered("erase_devices_metadata", { priority: 99 }),
    offered("erase_devices_express"),
    offered("erase_pstore"),
    nvram,
    ...raid,
    ...burnIn("cpu", "gpu", "disk", "memory", "network"),
  ]),
  deploy: [offered("erase_devices_metadata"), nvram, ...installing],
  service: [...abortable([...raid, ...burnIn("cpu", "gpu", "memory", "network")]), ...installing],
};

/** Each raises the manager's version. The first asks for a reboot; the second restarts the machine unannounced. */
const VENDOR = [
  offered("update_firmware", { reboot_requested: true, ...takes(["password"]) }),
  offered("flash_and_restart"),
];

/** `vendorVersion` is that of the vendor's hardware manager, if the ramdisk has one. */
export const stepsByManager = (kind: StepKind, vendorVersion: number | undefined) => ({
  GenericHardwareManager: GENERIC[kind],
  ...(vendorVersion !== undefined && {
    VendorHardwareManager: kind === "deploy" ? [...VENDOR, offered("install_coreos")] : VENDOR,
  }),
});

export const managerVersions = (vendorVersion: number | undefined) => ({
  generic_hardware_manager: "1.2",
  ...(vendorVersion !== undefined && { vendor_hardware_manager: String(vendorVersion) }),
});
