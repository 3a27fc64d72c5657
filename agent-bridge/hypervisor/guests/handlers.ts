import type { guestCommands, Hypervisor } from "../../../src/bridges/protocol/guests.ts";
import { CommandFailure, type Handlers } from "../../handler.ts";
import type { Host, HostBasics, HostOf } from "../host.ts";
import type { HypervisorDriver } from "./driver.ts";
import { openFake } from "./fake.ts";

const DRIVERS: Partial<Record<Hypervisor, (host: HostBasics) => Promise<HypervisorDriver>>> = {
  fake: openFake,
};

export async function openDrivers(host: HostBasics): Promise<Host["drivers"]> {
  const drivers: Host["drivers"] = new Map();
  for (const name of host.config.hypervisors) {
    const driver = await DRIVERS[name]?.(host);
    if (driver) drivers.set(name, driver);
  }
  return drivers;
}

export function driverOf({ drivers }: Host, name: Hypervisor): HypervisorDriver {
  const driver = drivers.get(name);
  if (driver) return driver;
  throw new CommandFailure("refused", `This host has no ${name}. Check hypervisors in the bridge's config.`);
}

export const guestHandlers = (hostOf: HostOf): Handlers<keyof typeof guestCommands> => ({
  async "guests.start"({ host, guest, paused }, { signal }) {
    await driverOf(hostOf(host), guest.hypervisor).start(guest, paused, signal);
    return hostOf(host).look(guest.uuid);
  },
  async "guests.stop"({ host, uuid, timeoutSeconds }, { signal }) {
    for (const driver of hostOf(host).drivers.values()) await driver.stop(uuid, timeoutSeconds, signal);
    return hostOf(host).look(uuid);
  },
  "guests.look": ({ host, uuid }) => hostOf(host).look(uuid),
});
