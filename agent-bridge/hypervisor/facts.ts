import { readFile } from "node:fs/promises";
import { availableParallelism, machine, totalmem } from "node:os";
import type { HostFacts } from "../../src/bridges/protocol/hosts.ts";
import { storageFacts } from "./disks/facts.ts";
import type { Host } from "./host.ts";
import { listOses } from "./os/definitions.ts";

export async function gatherFacts(host: Host): Promise<HostFacts> {
  const { memory_mb = Math.floor(totalmem() / 2 ** 20), reserved_memory_mb } = host.config;
  return {
    hypervisors: [...host.drivers.keys()],
    architecture: machine(),
    memory: { total: memory_mb, reserved: reserved_memory_mb },
    cpus: host.config.cpus ?? availableParallelism(),
    bootId: (await readFile("/proc/sys/kernel/random/boot_id", "utf8").catch(() => "")).trim(),
    oses: await listOses(host),
    ...(await storageFacts(host)),
  };
}
