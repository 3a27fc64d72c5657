/** What the real agent's collectors would find in a simulated machine. */
import type { AgentHost } from "./host.ts";
import { DISKS } from "./root-device.ts";
import { systemLogs } from "./system-logs.ts";

const GIB = 2 ** 30;
const SWITCH_MAC = "027377000001";

const hex = (text: string) => Buffer.from(text).toString("hex");

/** Undefined unless the kernel's arguments ask for an inspection. */
export function collect({ mac, memory, bootMode }: AgentHost): object | undefined {
  const argument = (name: string) =>
    memory.kernelArguments.findLast((word) => word.startsWith(`${name}=`))?.slice(name.length + 1);
  const collectors = argument("ipa-inspection-collectors")?.split(",");
  if (!collectors) return undefined;
  const disks = DISKS.map((disk) => ({ ...disk, size: Number(disk.size) * GIB }));
  const number = Number.parseInt(mac.slice(-5).replace(":", ""), 16);
  const pxe_interface = argument("BOOTIF") ? `01-${mac.replaceAll(":", "-")}` : null;
  const lldp = [
    [1, `04${SWITCH_MAC}`],
    [2, `05${hex(`Ethernet${number}`)}`],
    [5, hex("sim-switch")],
  ];
  return {
    inventory: {
      interfaces: [{ name: "eth0", mac_address: mac, ipv4_address: "192.0.2.10", has_carrier: true }],
      cpu: { model_name: "Simulated CPU", count: 8, architecture: "x86_64", flags: ["vmx", "aes"] },
      disks,
      memory: { total: 16 * GIB, physical_mb: 16 * 1024 },
      system_vendor: {
        manufacturer: "Rackwire",
        product_name: "Simulated machine",
        serial_number: `sim-${number}`,
      },
      boot: { current_boot_mode: bootMode, pxe_interface },
      bmc_address: null,
      hostname: "localhost",
    },
    root_disk: disks[0],
    boot_interface: pxe_interface,
    configuration: { collectors },
    error: null,
    ...(collectors.includes("lldp") && { lldp_raw: { eth0: lldp } }),
    ...(collectors.includes("logs") && { logs: systemLogs(["Inspection has begun."]) }),
  };
}
