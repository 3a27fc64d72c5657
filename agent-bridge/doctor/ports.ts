/** Whether the bridge can have the addresses and ports that its config names. */
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:net";
import { networkInterfaces } from "node:os";
import type { BridgeConfig } from "../config.ts";
import { errorCode } from "../error-text.ts";
import { splitListen } from "../listening.ts";
import type { Subnet } from "../netboot/config.ts";
import { type Finding, findings } from "./finding.ts";

const UDP_PORTS = { own: [67, 69], proxy: [67, 69, 4011], ovn: [69], external: [] };
/** CAP_NET_BIND_SERVICE, CAP_NET_ADMIN and CAP_NET_RAW. */
const DHCP_CAPABILITIES = (1n << 10n) | (1n << 12n) | (1n << 13n);

const readProc = (path: string) => readFile(`/proc/${path}`, "utf8").catch(() => "");

async function checkListen(table: string, listen: string, isRunning: boolean): Promise<Finding> {
  const { ok, fail } = findings(`ports.${table}`);
  const { host, port } = splitListen(listen);
  const probe = createServer((early) => early.destroy());
  try {
    await once(probe.listen(port, host), "listening");
    await once(probe.close(), "close");
    return ok(`${listen} is free.`);
  } catch (error) {
    const code = errorCode(error);
    if (code !== "EADDRINUSE")
      return fail(
        `Cannot listen on ${listen} (${code}).`,
        `Set ${table}.listen to an address of this host, and a port above 1023.`,
      );
    if (isRunning) return ok(`${listen} is in use, as it should be while the bridge runs.`);
    return fail(
      `Another program listens on ${listen}.`,
      `Stop it (\`ss -ltnp\` names it), or change ${table}.listen.`,
    );
  }
}

/** The kernel's table is read, since binding DHCP's port even for a moment could swallow a machine's request. */
async function checkUdp(subnets: Subnet[], isRunning: boolean): Promise<Finding> {
  const { ok, warn, skip } = findings("ports.dhcp");
  const table = await readProc("net/udp");
  if (isRunning || !table)
    return skip(isRunning ? "The running bridge's dnsmasq has them." : "Only Linux shows them.");
  const wanted = [...new Set(subnets.flatMap(({ dhcp }): number[] => UDP_PORTS[dhcp]))];
  const bound = [...table.matchAll(/^ *\d+: \w+:(\w+)/gm)].map(([, port]) => Number(`0x${port}`));
  const taken = wanted.filter((port) => bound.includes(port));
  if (taken.length === 0) return ok(`UDP ${wanted.join(", ")}: free.`);
  return warn(
    `Another program has UDP ${taken.join(", ")}.`,
    "Stop it (`ss -lunp` names it), unless it keeps to other interfaces.",
  );
}

async function checkCapabilities(): Promise<Finding> {
  const { ok, warn } = findings("ports.capabilities");
  const held = BigInt(`0x${/^CapEff:\s*(\w+)/m.exec(await readProc("self/status"))?.[1] ?? 0}`);
  if ((held & DHCP_CAPABILITIES) === DHCP_CAPABILITIES) return ok("This process may serve DHCP.");
  return warn(
    "This process lacks CAP_NET_ADMIN, CAP_NET_RAW or CAP_NET_BIND_SERVICE, which dnsmasq needs.",
    "See that the service has them, from the drop-in dhcp.conf (docs/install.md).",
  );
}

function checkInterface({ interface: name = "", cidr }: Subnet): Finding {
  const { ok, fail } = findings("ports.interface");
  const own = networkInterfaces()[name]?.find(({ family }) => family === "IPv4");
  return own
    ? ok(`${name} is up, at ${own.address}.`)
    : fail(
        `${name} is missing, down or without an IPv4 address.`,
        `Bring it up with one, or correct the interface of the subnet ${cidr}.`,
      );
}

export async function* checkPorts(
  { netboot, metrics }: BridgeConfig,
  isRunning: boolean,
): AsyncGenerator<Finding> {
  if (netboot) yield checkListen("netboot", netboot.listen, isRunning);
  if (metrics) yield checkListen("metrics", metrics.listen, isRunning);
  const served = netboot?.subnets.filter(({ dhcp }) => dhcp !== "external") ?? [];
  if (served.length === 0) return;
  yield* served.map(checkInterface);
  yield checkUdp(served, isRunning);
  yield checkCapabilities();
}
