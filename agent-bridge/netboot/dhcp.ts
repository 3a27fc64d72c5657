/**
 * DHCP and TFTP for the subnets that want them.
 *
 * Each interface gets its own dnsmasq: only then does it bind to the device, and so share the host
 * with other DHCP servers.
 */
import { mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Log } from "../log.ts";
import { StateFile } from "../state-file.ts";
import type { Uplink } from "../uplink.ts";
import type { NetbootConfig } from "./config.ts";
import { type Dnsmasq, endOrphan, superviseDnsmasq } from "./dnsmasq.ts";
import { dnsmasqConfig, hostsFile } from "./dnsmasq-config.ts";
import { EnrolledMachines } from "./enrolled-machines.ts";
import { type IpxeBinary, installIpxe } from "./ipxe-binaries.ts";

export interface DhcpOptions {
  config: NetbootConfig;
  directory: string;
  scriptUrl: string;
  /** Answered at once, before the control plane's list has them. */
  bootingMacs(): string[];
  /** While this is so, no machine is answered. */
  isHeld?(): boolean;
  /** Gets each of dnsmasq's messages. */
  onLine(text: string): void;
  uplink: Pick<Uplink, "machines">;
  log: Log;
}

export interface Dhcp {
  /** What TFTP serves. */
  binaries: IpxeBinary[];
  /** Call when `bootingMacs` or `isHeld` has changed. */
  refresh(): Promise<void>;
  stop(): Promise<void>;
}

/** Undefined if no subnet needs dnsmasq. */
export async function startDhcp(options: DhcpOptions): Promise<Dhcp | undefined> {
  const { config, directory, scriptUrl, onLine, log } = options;
  await mkdir(directory, { recursive: true, mode: 0o700 });
  for (const entry of await readdir(directory)) {
    const path = join(directory, entry);
    if (entry.endsWith(".pid")) await endOrphan(path, path.replace(/pid$/, "conf"), log);
  }
  const served = config.subnets.filter((subnet) => subnet.dhcp !== "external");
  if (served.length === 0) return undefined;

  const [hosts, tftpRoot] = [join(directory, "hosts"), join(directory, "tftp")];
  const binaries = await installIpxe(config.ipxe_directory, tftpRoot, log);
  const enrolled = await EnrolledMachines.open(join(directory, "enrolled.json"), log);
  const answered = new StateFile(hosts, () =>
    hostsFile(options.isHeld?.() ? [] : [...new Set([...enrolled.macs(), ...options.bootingMacs()])]),
  );
  await answered.save();

  const servers: Dnsmasq[] = [];
  const stopServers = () => Promise.all(servers.map((server) => server.stop()));
  try {
    for (const name of new Set(served.map((subnet) => subnet.interface))) {
      const base = join(directory, name);
      const paths = { hosts, tftpRoot, leases: `${base}.leases`, pid: `${base}.pid` };
      const subnets = served.filter((subnet) => subnet.interface === name);
      await writeFile(
        `${base}.conf`,
        dnsmasqConfig({ interface: name, subnets, binaries, scriptUrl, paths }),
      );
      servers.push(
        await superviseDnsmasq({
          program: config.dnsmasq,
          interface: name,
          configPath: `${base}.conf`,
          onLine,
          log,
        }),
      );
    }
  } catch (error) {
    await stopServers();
    throw error;
  }

  async function refresh() {
    await answered.save();
    for (const server of servers) server.reload();
  }
  const stopping = new AbortController();
  const following = enrolled.follow(options.uplink, refresh, stopping.signal);
  return {
    binaries,
    refresh,
    async stop() {
      stopping.abort();
      await Promise.all([following, stopServers()]);
    },
  };
}
