/** What the machine is made of, as its BMC sees it. */
import * as v from "valibot";
import type { CommandResult } from "../../../src/bridges/protocol/commands.ts";
import { bootModeOf } from "./boot-override.ts";
import type { RedfishMachine } from "./machine.ts";
import { flag, number, type System, status, text } from "./resources.ts";
import { idOf, readSimpleStorage, readStorage } from "./storage.ts";

const ARCHITECTURES = new Map([
  ["x86-64", "x86_64"],
  ["x86", "i686"],
  ["ARM-A64", "aarch64"],
  ["ARM-A32", "arm"],
  ["IA-64", "ia64"],
  ["MIPS32", "mips"],
  ["MIPS64", "mips64"],
  ["PowerISA", "ppc64le"],
  ["RV64", "riscv64"],
]);

const processor = v.object({
  ProcessorType: text,
  InstructionSet: text,
  Model: text,
  MaxSpeedMHz: number,
  TotalThreads: number,
  TotalCores: number,
  Status: status,
});

const nic = v.object({
  Id: text,
  MACAddress: text,
  PermanentMACAddress: text,
  SpeedMbps: number,
  InterfaceEnabled: flag,
  LinkStatus: text,
  Status: status,
});

export async function readInventory(machine: RedfishMachine): Promise<CommandResult<"inventory.get">> {
  const { document } = await machine.system();
  const { Manufacturer, Model, SerialNumber, SKU, UUID, MemorySummary } = document;
  const controllers = await readStorage(machine);
  const hasDisks = controllers.some(({ drives, volumes }) => drives.length + volumes.length > 0);
  // A Dell's `SerialNumber` is its board's. The service tag on its label is in `SKU`.
  const serial = (/^dell/i.test(Manufacturer ?? "") && SKU) || SerialNumber;
  return {
    vendor: {
      manufacturer: Manufacturer ?? null,
      model: Model ?? null,
      serial: serial ?? null,
      uuid: UUID ?? null,
    },
    bootMode: bootModeOf(document),
    cpu: await readCpu(machine, document),
    memoryMib: Math.round((MemorySummary?.TotalSystemMemoryGiB ?? 0) * 1024) || null,
    controllers: hasDisks ? controllers : await readSimpleStorage(machine),
    nics: await readNics(machine, document),
  };
}

async function readCpu(machine: RedfishMachine, { Processors, ProcessorSummary: summary }: System) {
  const cpus = (await machine.members(Processors, processor))
    .map(({ document }) => document)
    .filter(({ ProcessorType = "CPU", Status }) => ProcessorType === "CPU" && Status?.State !== "Absent");
  const threads = cpus.reduce((sum, cpu) => sum + (cpu.TotalThreads ?? cpu.TotalCores ?? 0), 0);
  return {
    count: threads || summary?.LogicalProcessorCount || summary?.Count || null,
    architecture: ARCHITECTURES.get(cpus[0]?.InstructionSet ?? "") ?? null,
    model: cpus[0]?.Model ?? summary?.Model ?? null,
    mhz: cpus[0]?.MaxSpeedMHz ?? null,
  };
}

async function readNics(machine: RedfishMachine, { EthernetInterfaces }: System) {
  return (await machine.members(EthernetInterfaces, nic)).flatMap((each) => {
    const { MACAddress, PermanentMACAddress, SpeedMbps, InterfaceEnabled, LinkStatus, Status } =
      each.document;
    const mac = (MACAddress || PermanentMACAddress || "").toLowerCase().replaceAll("-", ":");
    if (!/^[\da-f]{2}(:[\da-f]{2}){5}$/.test(mac) || /^[0:]+$/.test(mac)) return [];
    const enabled = InterfaceEnabled !== false && !["Disabled", "Absent"].includes(Status?.State ?? "");
    return {
      id: idOf(each),
      mac,
      mbps: SpeedMbps ?? null,
      enabled,
      linkUp: LinkStatus ? LinkStatus === "LinkUp" : null,
    };
  });
}
