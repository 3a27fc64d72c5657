/** What the host reports of a guest. One QEMU that hangs must not hold up the news of the others. */
import { setTimeout as sleep } from "node:timers/promises";
import type { GuestState } from "../../../src/bridges/protocol/guests.ts";
import type { Presence } from "../guests/driver.ts";
import type { QemuProcess } from "./process.ts";

const PATIENCE_MS = 2000;

/** A guest in one of the last two is as good as gone, and the next start replaces it. */
const STATES: Record<string, GuestState> = {
  running: "running",
  suspended: "running",
  shutdown: "userdown",
  "internal-error": "stopped",
  "guest-panicked": "stopped",
};

const lastStates = new WeakMap<QemuProcess, GuestState>();
const silent = new WeakSet<QemuProcess>();

async function stateOf(qemu: QemuProcess): Promise<GuestState> {
  if (!qemu.record.isReady) return "paused";
  if (!silent.has(qemu) && !qemu.isGone()) {
    const asking = qemu.status().then(
      (status) => lastStates.set(qemu, STATES[status] ?? "paused"),
      () => {},
    );
    const isLate = await Promise.race([asking.then(() => false), sleep(PATIENCE_MS, true, { ref: false })]);
    if (isLate) {
      silent.add(qemu);
      void asking.then(() => silent.delete(qemu));
    }
  }
  return lastStates.get(qemu) ?? "running";
}

export async function presenceOf(qemu: QemuProcess): Promise<Presence> {
  const { guest, balloon = guest.memory } = qemu.runtime;
  return { uuid: guest.uuid, state: await stateOf(qemu), memory: balloon, vcpus: guest.vcpus };
}
