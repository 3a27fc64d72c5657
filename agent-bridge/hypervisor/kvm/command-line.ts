/** QEMU's arguments. Devices and paths go as JSON, in which no text can become another option. */
import type { Runtime } from "../../../src/bridges/protocol/guests.ts";
import type { KvmParameters } from "../../../src/bridges/protocol/hypervisor-parameters.ts";
import {
  busOf,
  type Drive,
  driveBackend,
  driveDevice,
  nicDevice,
  type Options,
  pciAddress,
  SLOTS,
} from "./devices.ts";
import { FILES } from "./process.ts";

/** What this host has found for a guest. Its paths are checked. */
export interface Resources {
  drives: Drive[];
  /** One for each NIC. */
  taps: Options[];
  kernel: string | undefined;
  initrd: string | undefined;
}

const DISPLAYS = { "": "VGA", std: "VGA", cirrus: "cirrus-vga", vmware: "vmware-svga", virtio: "virtio-vga" };

const spelled = (value: Options[string]) =>
  typeof value === "boolean" ? (value ? "on" : "off") : String(value).replaceAll(",", ",,");

const listed = (options: Options) =>
  Object.entries(options)
    .flatMap(([name, value]) => (value === undefined ? [] : `${name}=${spelled(value)}`))
    .join(",");

const device = (options: Options) => ["-device", JSON.stringify(options)];
const listening = (id: string, path: string) => [
  "-chardev",
  `socket,${listed({ id, path, server: true, wait: false })}`,
];
const when = (condition: unknown, ...args: string[]) => (condition ? args : []);

function machine({ guest, machine: type, accelerator }: Runtime, parameters: KvmParameters): string[] {
  const { cpu_cores, cpu_threads, cpu_sockets, cpu_type } = parameters;
  const topology = {
    cores: cpu_cores || undefined,
    threads: cpu_threads || undefined,
    sockets: cpu_sockets || undefined,
  };
  return [
    ["-name", listed({ guest: guest.name }), "-uuid", guest.uuid],
    ["-machine", listed({ type, acpi: parameters.acpi }), "-accel", accelerator],
    ["-m", String(guest.memory), "-smp", listed({ cpus: guest.vcpus, ...topology })],
    when(cpu_type, "-cpu", cpu_type),
    when(parameters.use_localtime, "-rtc", "base=localtime"),
    when(parameters.reboot_behavior === "exit", "-no-reboot"),
    when(parameters.user_shutdown, "-no-shutdown"),
    device({ driver: "virtio-balloon-pci", ...pciAddress(SLOTS.balloon) }),
    device({ driver: "virtio-rng-pci", ...pciAddress(SLOTS.entropy) }),
  ].flat();
}

function consoles({ serial_console, vga, keymap, usb_mouse, use_guest_agent }: KvmParameters): string[] {
  const usb = [
    ...device({ driver: "piix3-usb-uhci", ...pciAddress(SLOTS.usb) }),
    ...device({ driver: `usb-${usb_mouse}` }),
  ];
  const agent = [
    ...listening("agent", FILES.agent),
    ...device({ driver: "virtio-serial-pci", ...pciAddress(SLOTS.agent) }),
    ...device({ driver: "virtserialport", chardev: "agent", name: "org.qemu.guest_agent.0" }),
  ];
  return [
    [...listening("monitor", FILES.monitor), "-mon", "chardev=monitor,mode=control"],
    when(serial_console, ...listening("serial", FILES.serial), "-serial", "chardev:serial"),
    vga === "none" ? [] : device({ driver: DISPLAYS[vga], ...pciAddress(SLOTS.display) }),
    ["-display", "none", "-vnc", `unix:${FILES.vnc}`],
    when(keymap, "-k", keymap),
    when(usb_mouse, ...usb),
    when(use_guest_agent, ...agent),
  ].flat();
}

function directBoot(parameters: KvmParameters, { kernel, initrd }: Resources): string[] {
  if (!kernel) return [];
  const { root_path, kernel_args, serial_console, serial_speed } = parameters;
  const words = [`root=${root_path}`, kernel_args, ...when(serial_console, `console=ttyS0,${serial_speed}`)];
  return ["-kernel", kernel, ...(initrd ? ["-initrd", initrd] : []), "-append", words.join(" ")];
}

function pluggable(runtime: Runtime, parameters: KvmParameters, { drives, taps }: Resources): string[] {
  const { guest } = runtime;
  const first = { disk: guest.disks[0]?.uuid, network: guest.nics[0]?.uuid, cdrom: "cdrom" };
  const booting = (key: string) => key === first[parameters.boot_order] && { bootindex: 1 };
  const hasScsi = ["disk", ...drives.map(({ key }) => key)].some(
    (key) => busOf(guest, parameters, key) === "scsi",
  );
  const controller =
    parameters.scsi_controller_type === "lsi" ? "lsi53c895a" : parameters.scsi_controller_type;
  return [
    ...when(hasScsi, ...device({ driver: controller, id: "scsi", ...pciAddress(SLOTS.scsi) })),
    ...drives.flatMap((drive) => [
      "-blockdev",
      JSON.stringify(driveBackend(parameters, drive)),
      ...device({ ...driveDevice(runtime, parameters, drive.key), ...booting(drive.key) }),
    ]),
    ...taps.flatMap((tap) => ["-netdev", listed(tap)]),
    ...guest.nics.flatMap((nic) => device({ ...nicDevice(runtime, parameters, nic), ...booting(nic.uuid) })),
  ];
}

/** It starts paused, so that its NICs are plugged in before it sends anything. */
export const commandLine = (runtime: Runtime, parameters: KvmParameters, resources: Resources): string[] => [
  ...["-S", "-nodefaults", "-no-user-config", "-pidfile", FILES.pid],
  ...["-sandbox", "on,obsolete=deny,elevateprivileges=deny,spawn=deny,resourcecontrol=deny"],
  ...machine(runtime, parameters),
  ...consoles(parameters),
  ...directBoot(parameters, resources),
  ...pluggable(runtime, parameters, resources),
];
