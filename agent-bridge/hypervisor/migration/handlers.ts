/** A `fake` guest goes through the same states as a real one, with nothing to send. */
import type { migrationCommands } from "../../../src/bridges/protocol/migration.ts";
import { CommandFailure, type Handlers } from "../../handler.ts";
import { driverOf } from "../guests/handlers.ts";
import type { Host, HostOf } from "../host.ts";
import { kvmGuest } from "../kvm/driver.ts";
import { announce, cancel, hasArrived, listen, send } from "./qemu.ts";

function find(host: Host, uuid: string) {
  const [hypervisor, driver] = [...host.drivers].find(([, each]) => each.runtime(uuid)) ?? [];
  return driver && { driver, qemu: hypervisor === "kvm" ? kvmGuest(host, uuid) : undefined };
}

function mustFind(host: Host, uuid: string) {
  const found = find(host, uuid);
  if (!found) throw new CommandFailure("failed", "The guest does not run here.");
  return found;
}

export const migrationHandlers = (hostOf: HostOf): Handlers<keyof typeof migrationCommands> => ({
  async "migration.receive"({ host: name, runtime, guest, channel, runs }, { signal, resumed, checkpoint }) {
    const host = hostOf(name);
    if (!resumed && (await host.look(guest.uuid)).state !== "stopped")
      throw new CommandFailure("refused", "Can't accept instance, already running");
    await checkpoint({ begun: true });
    await driverOf(host, guest.hypervisor).receive(runtime, guest, signal);
    const { qemu } = mustFind(host, guest.uuid);
    if (qemu) await listen(qemu, channel, runs);
    return host.look(guest.uuid);
  },

  async "migration.send"({ host, uuid, channel, tuning }, run) {
    const { driver, qemu } = mustFind(hostOf(host), uuid);
    await (qemu ? send(qemu, channel, tuning, run) : driver.pause(uuid));
    return {};
  },

  async "migration.finish"({ host: name, uuid, runs }, { signal, resumed, checkpoint }) {
    const host = hostOf(name);
    if (!resumed) {
      const isHere = (await host.look(uuid)).state !== "stopped";
      const qemu = isHere ? find(host, uuid)?.qemu : undefined;
      if (!isHere || (qemu && !(await hasArrived(qemu, signal)))) return { seen: null };
      // From here on it may have written to its disks, and the source's memory is of no more use.
      await checkpoint({ begun: true });
    }
    const { driver, qemu } = mustFind(host, uuid);
    if (runs) await driver.resume(uuid);
    if (runs && qemu) await announce(qemu);
    return { seen: await host.look(uuid) };
  },

  async "migration.keep"({ host: name, uuid, runs }, { signal }) {
    const host = hostOf(name);
    const { state } = await host.look(uuid);
    if (state === "running" || state === "paused") {
      const { driver, qemu } = mustFind(host, uuid);
      if (qemu) await cancel(qemu, signal);
      if (runs) await driver.resume(uuid);
    }
    return host.look(uuid);
  },
});
