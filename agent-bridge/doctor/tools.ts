/** The programs and boot files that the config calls for. They are looked for, not run. */
import { accessSync, constants, statSync } from "node:fs";
import { join } from "node:path";
import type { BridgeConfig } from "../config.ts";
import { messageOf } from "../error-text.ts";
import type { HostConfig } from "../hypervisor/config.ts";
import { PATH as HOST_PATH } from "../hypervisor/disks/tool.ts";
import { findLoaders } from "../media/loaders.ts";
import type { NetbootConfig } from "../netboot/config.ts";
import { ENVIRONMENT as DNSMASQ } from "../netboot/dnsmasq.ts";
import { findIpxe } from "../netboot/ipxe-binaries.ts";
import { type Finding, findings } from "./finding.ts";

interface Tool {
  name: string;
  program?: string;
  path?: string;
  neededFor: string;
  mend: string;
  /** Only some of the work needs it. */
  optional?: boolean;
}

const install = (debian: string, otherwise = "") =>
  `Install it (Debian: ${debian})${otherwise && `, or ${otherwise}`}.`;

function isUsable(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return !statSync(path).isDirectory();
  } catch {
    return false;
  }
}

function checkTool({ name, program = name, path = process.env.PATH ?? "", ...tool }: Tool): Finding {
  const { ok, warn, fail } = findings(`tools.${name}`);
  const places = program.includes("/") ? [program] : path.split(":").map((folder) => join(folder, program));
  const found = places.find((place) => isUsable(place, constants.X_OK));
  if (found) return ok(found);
  const message = `${program} is missing or not executable. It is needed for ${tool.neededFor}.`;
  return (tool.optional ? warn : fail)(message, tool.mend);
}

async function* netbootTools(netboot: NetbootConfig): AsyncGenerator<Finding> {
  if (netboot.subnets.some(({ dhcp }) => dhcp !== "external")) {
    const mend = install("dnsmasq-base", "set netboot.dnsmasq");
    yield checkTool({
      name: "dnsmasq",
      program: netboot.dnsmasq,
      path: DNSMASQ.PATH,
      neededFor: "DHCP and TFTP",
      mend,
    });
    const { ok, fail } = findings("tools.ipxe");
    const labels = findIpxe(netboot.ipxe_directory).map(({ label }) => label);
    yield labels.length > 0
      ? ok(`${netboot.ipxe_directory} has iPXE for ${labels.join(", ")}.`)
      : fail(`${netboot.ipxe_directory} has no iPXE.`, install("ipxe", "set netboot.ipxe_directory"));
  }
  const { ok, warn } = findings("tools.loaders");
  yield await findLoaders({ arm: false, modes: ["uefi", "bios"], directory: netboot.loader_directory }).then(
    () => ok("ISOs can be built for UEFI and BIOS."),
    (error) => warn("Virtual media lacks a boot loader.", messageOf(error)),
  );
}

function* hostTools(host: HostConfig): Generator<Finding> {
  const check = (tool: Tool) => checkTool({ path: HOST_PATH, ...tool });
  if (host.volume_groups.length > 0) {
    yield check({ name: "lvm", neededFor: "hypervisor.volume_groups", mend: install("lvm2") });
    yield check({ name: "drbdsetup", neededFor: "drbd disks", mend: install("drbd-utils"), optional: true });
  }
  if (!host.hypervisors.includes("kvm")) return;
  const mend = install("qemu-system-x86", "set hypervisor.qemu");
  yield check({ name: "qemu", program: host.qemu, neededFor: "guests", mend });
  yield check({ name: "qemu-img", neededFor: "qcow2 images", mend: install("qemu-utils"), optional: true });
  yield check({ name: "ip", neededFor: "guests' NICs", mend: install("iproute2") });
  yield check({
    name: "ovs-vsctl",
    neededFor: "NICs on OVN or Open vSwitch",
    mend: install("openvswitch-switch"),
    optional: true,
  });
  const { ok, warn } = findings("tools.kvm");
  yield isUsable("/dev/kvm", constants.R_OK | constants.W_OK)
    ? ok("/dev/kvm can be used.")
    : warn(
        "/dev/kvm cannot be used, so guests have no acceleration.",
        "Turn on virtualisation in the firmware, load the kvm module, and run as root.",
      );
}

export async function* checkTools({
  hardware_types,
  netboot,
  switches,
  hypervisor,
}: BridgeConfig): AsyncGenerator<Finding> {
  if (hardware_types.includes("ipmi")) {
    const mend = install("ipmitool", 'take "ipmi" out of hardware_types');
    yield checkTool({ name: "ipmitool", neededFor: "IPMI", mend });
  }
  if (netboot) yield* netbootTools(netboot);
  if (switches?.hook) {
    const mend = "Make it executable, or correct switches.hook.";
    yield checkTool({ name: "switch-hook", program: switches.hook[0], neededFor: "switch ports", mend });
  }
  if (hypervisor) yield* hostTools(hypervisor);
}
