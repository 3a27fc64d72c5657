import { readdir, readFile } from "node:fs/promises";
import { availableParallelism, machine, totalmem } from "node:os";
import type { HostFacts } from "../../src/bridges/protocol/hosts.ts";
import { storageFacts } from "./disks/facts.ts";
import type { Host } from "./host.ts";
import { listOses } from "./os/definitions.ts";

const SYSTEM = "/sys/devices/system";

async function numbered(kind: "cpu" | "node"): Promise<string[]> {
  const names = await readdir(`${SYSTEM}/${kind}`).catch(() => []);
  return names.filter((name) => /^(cpu|node)\d+$/.test(name)).map((name) => `${SYSTEM}/${kind}/${name}`);
}

/** One of each, where the kernel does not say. A CPU that is switched off has no socket. */
async function topology(): Promise<Pick<HostFacts, "sockets" | "numaNodes">> {
  const socketOf = (cpu: string) => readFile(`${cpu}/topology/physical_package_id`, "utf8").catch(() => "");
  const sockets = await Promise.all((await numbered("cpu")).map(socketOf));
  return {
    sockets: new Set(sockets.filter(Boolean)).size || 1,
    numaNodes: (await numbered("node")).length || 1,
  };
}

export async function gatherFacts(host: Host): Promise<HostFacts> {
  const { memory_mb = Math.floor(totalmem() / 2 ** 20), reserved_memory_mb } = host.config;
  return {
    hypervisors: [...host.drivers.keys()],
    architecture: machine(),
    memory: { total: memory_mb, reserved: reserved_memory_mb },
    cpus: host.config.cpus ?? availableParallelism(),
    ...(await topology()),
    bootId: (await readFile("/proc/sys/kernel/random/boot_id", "utf8").catch(() => "")).trim(),
    startedAt: host.startedAt,
    oses: await listOses(host),
    ...(await storageFacts(host)),
  };
}
