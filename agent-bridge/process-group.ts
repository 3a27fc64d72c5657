/** Ends a program with all that it has started, even one that an earlier run of the bridge left behind. */
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import type { Checkpoint } from "./handler.ts";

const GRACE_MS = 10_000;
const POLL_MS = 20;

/** Tells a process from any later one with its id. */
export async function birthOf(pid: number): Promise<string> {
  const read = (path: string) => readFile(path, "utf8").catch(() => "");
  const startTime = (await read(`/proc/${pid}/stat`)).replace(/.*\) /s, "").split(" ")[19];
  return startTime ? `${(await read("/proc/sys/kernel/random/boot_id")).trim()}/${startTime}` : "";
}

/** False once the group is gone. */
function signalGroup(pid: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-pid, signal);
  } catch {
    return false;
  }
}

/** An OS's scripts unmount the guest's disk in a trap, so they get time for that. */
export async function endGroup(pid: number): Promise<void> {
  const deadline = performance.now() + GRACE_MS;
  signalGroup(pid, "SIGTERM");
  while (signalGroup(pid, 0)) {
    if (performance.now() > deadline) return void signalGroup(pid, "SIGKILL");
    await sleep(POLL_MS);
  }
}

export async function endLeftover({ pid, birth }: Checkpoint = {}): Promise<void> {
  if (typeof pid === "number" && birth && birth === (await birthOf(pid))) await endGroup(pid);
}
