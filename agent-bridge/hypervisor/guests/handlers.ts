import type { guestCommands, Hypervisor } from "../../../src/bridges/protocol/guests.ts";
import { CommandFailure, type Handlers } from "../../handler.ts";
import type { StreamSources } from "../../streams/streams.ts";
import type { Host, HostBasics, HostOf } from "../host.ts";
import { KvmDriver } from "../kvm/driver.ts";
import type { HypervisorDriver } from "./driver.ts";
import { openFake } from "./fake.ts";

const DRIVERS: Record<Hypervisor, (host: HostBasics) => Promise<HypervisorDriver>> = {
  kvm: KvmDriver.open,
  fake: openFake,
};

export async function openDrivers(host: HostBasics): Promise<Host["drivers"]> {
  const drivers: Host["drivers"] = new Map();
  for (const name of new Set(host.config.hypervisors)) drivers.set(name, await DRIVERS[name](host));
  return drivers;
}

export function driverOf({ drivers }: Host, name: Hypervisor): HypervisorDriver {
  const driver = drivers.get(name);
  if (driver) return driver;
  throw new CommandFailure("refused", `This host has no ${name}. Check hypervisors in the bridge's config.`);
}

const driverRunning = ({ drivers }: Host, uuid: string) =>
  [...drivers.values()].find((driver) => driver.runtime(uuid));

export function guestHandlers(hostOf: HostOf): Handlers<keyof typeof guestCommands> {
  /** Each driver leaves alone a guest that it does not have. */
  async function onGuest(name: string, uuid: string, act: (driver: HypervisorDriver) => unknown) {
    const host = hostOf(name);
    for (const driver of host.drivers.values()) await act(driver);
    return host.look(uuid);
  }
  return {
    async "guests.start"({ host, guest, paused }, { signal }) {
      await driverOf(hostOf(host), guest.hypervisor).start(guest, paused, signal);
      return hostOf(host).look(guest.uuid);
    },
    "guests.stop": ({ host, uuid, timeoutSeconds }, { signal }) =>
      onGuest(host, uuid, (driver) => driver.stop(uuid, timeoutSeconds, signal)),
    "guests.restart": ({ host, uuid, timeoutSeconds }, { signal }) =>
      onGuest(host, uuid, (driver) => driver.restart(uuid, timeoutSeconds, signal)),
    "guests.evict": ({ host, uuid, seenAt }, { signal }) =>
      onGuest(host, uuid, (driver) => driver.evict(uuid, seenAt, signal)),
    "guests.plug": ({ host, uuid, device }, { signal }) =>
      onGuest(host, uuid, (driver) => driver.plug?.(uuid, device, signal)),
    "guests.unplug": ({ host, uuid, device }, { signal }) =>
      onGuest(host, uuid, (driver) => driver.unplug?.(uuid, device, signal)),
    "guests.balloon": ({ host, uuid, memory }, { signal }) =>
      onGuest(host, uuid, (driver) => driver.balloon(uuid, memory, signal)),
    async "guests.check"({ host, guest }) {
      await driverOf(hostOf(host), guest.hypervisor).check?.(guest);
      return {};
    },
    "guests.look": ({ host, uuid }) => hostOf(host).look(uuid),
    async "guests.runtime"({ host, uuid }) {
      const driver = driverRunning(hostOf(host), uuid);
      driver?.requireMovable?.(uuid);
      return { runtime: driver?.runtime(uuid) ?? null };
    },
  };
}

export const guestStreams = (hostOf: HostOf): Pick<StreamSources, "guest-console"> => ({
  async "guest-console"({ host, uuid, console }, signal) {
    const stream = await driverRunning(hostOf(host), uuid)?.openConsole?.(uuid, console, signal);
    if (stream) return stream;
    throw new CommandFailure("refused", "The instance is not running.");
  },
});
