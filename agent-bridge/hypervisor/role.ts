/** The hypervisor role: it runs guests and keeps their disks, and starts nothing unless it is told to. */
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import type { HostCommandName } from "../../src/bridges/protocol/commands.ts";
import { CommandFailure, type Handlers } from "../handler.ts";
import type { Meter } from "../metrics/meter.ts";
import type { Uplink } from "../uplink.ts";
import type { HostConfig } from "./config.ts";
import { diskHandlers } from "./disks/handlers.ts";
import { guestHandlers, openDrivers } from "./guests/handlers.ts";
import { warnOfHooks } from "./hooks.ts";
import type { Host, HostBasics, HostOf } from "./host.ts";
import { migrationHandlers } from "./migration/handlers.ts";
import { nameHandlers } from "./names.ts";
import { osHandlers } from "./os/handlers.ts";
import { HostReporter } from "./reporting.ts";
import { startTransfers } from "./transfer/handlers.ts";

async function openHost(basics: HostBasics): Promise<Host> {
  await mkdir(basics.directory, { recursive: true, mode: 0o700 });
  const drivers = await openDrivers(basics);
  let clock = 0;
  const now = () => {
    clock = Math.max(clock + 1, Date.now());
    return clock;
  };
  const guests = async (at = now()) => {
    const lists = await Promise.all([...drivers.values()].map((driver) => driver.list()));
    return lists.flat().map((guest) => ({ ...guest, at }));
  };
  let lookedAt = 0;
  const look: Host["look"] = async (uuid) => {
    const at = now();
    lookedAt = at;
    return (
      (await guests(at)).find((guest) => guest.uuid === uuid) ?? {
        uuid,
        state: "stopped",
        memory: 0,
        vcpus: 0,
        at,
      }
    );
  };
  return { ...basics, drivers, now, startedAt: now(), guests, look, lookedAt: () => lookedAt };
}

interface Options extends Pick<HostBasics, "allow" | "log"> {
  configs: HostConfig[];
  stateDirectory: string;
  uplink: Uplink;
  meter?: Pick<Meter, "watchCache">;
}

export async function startHypervisorRole({ configs, stateDirectory, uplink, allow, log, meter }: Options) {
  const hosts = await Promise.all(
    configs.map((config) =>
      openHost({ config, directory: join(stateDirectory, "hosts", config.name), allow, log }),
    ),
  );
  await warnOfHooks(log);
  const reporters = hosts.map((host) => new HostReporter(host, uplink));
  const hostOf: HostOf = (name) => {
    const host = hosts.find(({ config }) => config.name === name);
    if (host) return host;
    throw new CommandFailure(
      "refused",
      `This bridge is no longer ${name}. Check name in its [hypervisor] table.`,
    );
  };
  const transfers = startTransfers(hostOf);
  const handlers: Handlers<HostCommandName> = {
    ...diskHandlers(hostOf, (host) => reporters[hosts.indexOf(host)]?.refresh()),
    ...guestHandlers(hostOf),
    ...migrationHandlers(hostOf),
    ...nameHandlers(hostOf),
    ...osHandlers(hostOf, (cache) => meter?.watchCache("hypervisor", cache)),
    ...transfers.handlers,
  };
  return {
    handlers,
    hostOf,
    joined: Promise.all(reporters.map((reporter) => reporter.joined)),
    /** In turn, so that the first host is the first node. */
    async onWelcome() {
      for (const reporter of reporters) {
        reporter.refresh();
        await reporter.joined;
      }
    },
    async stop() {
      await transfers.stop();
      await Promise.all(reporters.map((reporter) => reporter.stop()));
      await Promise.all(
        hosts.flatMap(({ drivers }) => [...drivers.values()].map((driver) => driver.close())),
      );
    },
  };
}
