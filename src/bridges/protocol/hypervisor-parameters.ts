/** Upstream's hypervisor parameters, with their defaults and what each may be. Both ends check them. */
import * as v from "valibot";
import { isPlainPath } from "./disks.ts";
import type { Hypervisor } from "./guests.ts";

type Value = string | number | boolean;

const flag = (fallback: boolean) => v.optional(v.boolean(), fallback);

/** The first is the default. */
const oneOf = <const Values extends [string, ...string[]] | [number, ...number[]]>(...values: Values) =>
  v.optional(
    v.picklist(values, `The value must be one of: ${values.filter((each) => each !== "").join(", ")}`),
    values[0],
  );

const between = (least: number, most: number, fallback: number) => {
  const message = `The value must be from ${least} to ${most}`;
  return v.optional(
    v.pipe(v.number(), v.integer(message), v.minValue(least, message), v.maxValue(most, message)),
    fallback,
  );
};

const matching = (pattern: RegExp, what: string, fallback = "") =>
  v.optional(v.pipe(v.string(), v.maxLength(2000), v.regex(pattern, `The value must be ${what}`)), fallback);

/** QEMU splits some of these at commas and spaces. */
const bootFile = v.optional(
  v.pipe(
    v.string(),
    v.check(
      (path) => path === "" || (isPlainPath(path) && !/[,\s]/.test(path)),
      "must be an absolute normalized path, with no comma or space",
    ),
  ),
  "",
);

const unsupported = <Fixed extends Value>(harmless: Fixed, advice = "") =>
  v.optional(v.literal(harmless, `Rackwire does not support this parameter${advice}`), harmless);

const TUNNELLED = ". Every guest has VNC through the tunnel: use `rackwire console --instance --vnc`";

const migration_mode = oneOf("live", "non-live");

export const kvmParameters = v.strictObject({
  acpi: flag(true),
  boot_order: oneOf("disk", "cdrom", "network"),
  cdrom2_image_path: bootFile,
  cdrom_disk_type: oneOf("", "paravirtual", "ide", "scsi", "scsi-cd"),
  cdrom_image_path: bootFile,
  cpu_cores: between(0, 1024, 0),
  cpu_mask: unsupported("all"),
  cpu_sockets: between(0, 1024, 0),
  cpu_threads: between(0, 1024, 0),
  cpu_type: matching(/^(\w[\w.-]*(,([+-]\w[\w.-]*|\w[\w.-]*=(on|off)))*)?$/, "a CPU model, as in host,+aes"),
  disk_aio: oneOf("threads", "native", "io_uring"),
  disk_cache: oneOf("default", "none", "writeback", "writethrough"),
  disk_discard: oneOf("ignore", "unmap"),
  disk_type: oneOf("paravirtual", "ide", "scsi", "scsi-hd"),
  floppy_image_path: unsupported(""),
  initrd_path: bootFile,
  kernel_args: matching(/^\P{Cc}*$/u, "one line", "ro"),
  kernel_path: bootFile,
  keymap: matching(/^([a-z]{2}(-[a-z]{2})?|bepo)?$/, "a keyboard layout, as in en-us"),
  kvm_extra: unsupported(""),
  kvm_flag: oneOf("", "enabled", "disabled"),
  kvm_path: unsupported("/usr/bin/kvm", ". Set qemu in the bridge's config"),
  kvm_pci_reservations: between(0, 32, 12),
  machine_version: matching(/^(pc|q35|pc-(i440fx|q35)-\w[\w.]*)?$/, "a PC machine type, as in pc-i440fx-7.2"),
  mem_path: unsupported(""),
  migration_bandwidth: between(0, 2 ** 20, 32),
  migration_caps: matching(
    /^((auto-converge|xbzrle)(:(auto-converge|xbzrle))?)?$/,
    "auto-converge, xbzrle, or both with a colon between",
  ),
  migration_downtime: between(0, 2_000_000, 30),
  migration_mode,
  migration_port: between(1, 65535, 8102),
  nic_type: oneOf("paravirtual", "e1000", "i82551", "i82557b", "i82559er", "ne2k_pci", "pcnet", "rtl8139"),
  reboot_behavior: oneOf("reboot", "exit"),
  root_path: matching(/^[^\p{Cc}\s]*$/u, "one word", "/dev/vda1"),
  scsi_controller_type: oneOf("lsi", "megasas", "virtio-scsi-pci"),
  security_domain: unsupported(""),
  security_model: unsupported("none"),
  serial_console: flag(true),
  serial_speed: oneOf(38400, 1200, 2400, 4800, 9600, 14400, 19200, 28800, 57600, 115200, 230400, 460800),
  soundhw: unsupported(""),
  spice_bind: unsupported(""),
  spice_image_compression: unsupported(""),
  spice_ip_version: unsupported(0),
  spice_jpeg_wan_compression: unsupported(""),
  spice_password_file: unsupported(""),
  spice_playback_compression: unsupported(true),
  spice_streaming_video: unsupported(""),
  spice_tls_ciphers: unsupported("HIGH:-DES:-3DES:-EXPORT:-DH"),
  spice_use_tls: unsupported(false),
  spice_use_vdagent: unsupported(true),
  spice_zlib_glz_wan_compression: unsupported(""),
  usb_devices: unsupported(""),
  usb_mouse: oneOf("", "mouse", "tablet"),
  use_chroot: unsupported(false),
  use_guest_agent: flag(false),
  use_localtime: flag(false),
  user_shutdown: flag(false),
  vga: oneOf("", "std", "cirrus", "vmware", "virtio", "none"),
  vhost_net: flag(true),
  virtio_net_queues: between(1, 8, 1),
  vnc_bind_address: unsupported("", TUNNELLED),
  vnc_password_file: unsupported("", TUNNELLED),
  vnc_tls: unsupported(false, TUNNELLED),
  vnc_x509_path: unsupported("", TUNNELLED),
  vnc_x509_verify: unsupported(false, TUNNELLED),
  vnet_hdr: flag(true),
});

export type KvmParameters = v.InferOutput<typeof kvmParameters>;

const SCHEMAS = { kvm: kvmParameters, fake: v.strictObject({ migration_mode }) };

export const HYPERVISOR_DEFAULTS: Record<Hypervisor, Record<string, Value>> = {
  kvm: v.parse(SCHEMAS.kvm, {}),
  fake: v.parse(SCHEMAS.fake, {}),
};

/** What is wrong with the first bad value, in upstream's words. Parameters may be left out. */
export function parameterFault(hypervisor: Hypervisor, given: Record<string, Value>): string | undefined {
  const [issue] = v.safeParse(SCHEMAS[hypervisor], given, { abortEarly: true }).issues ?? [];
  const name = String(issue?.path?.[0].key);
  return (
    issue && `Parameter '${name}' fails syntax check: ${issue.message} (current value: '${given[name]}')`
  );
}

/** What is wrong with parameters that are each right. It needs them all, as they are in force. */
export function combinationFault(all: Partial<Record<keyof KvmParameters, Value>>): string | undefined {
  if (all.boot_order === "cdrom" && !all.cdrom_image_path)
    return "Cannot boot from cdrom without an ISO path";
  if (all.kernel_path && !all.root_path)
    return "Need a root partition for the instance, if a kernel is defined";
  if (all.disk_aio === "native" && all.disk_cache !== "none")
    return "When 'disk_aio' is set to 'native', the only supported value for 'disk_cache' is 'none'.";
  return undefined;
}
