/** What the kernel's DRBD 8.4 says of its devices. */
import { readFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { inSync, isSyncing, type MirrorState } from "../../../src/bridges/protocol/disks.ts";

const LOOK_EVERY_MS = 250;
/** A mirror that is neither in sync nor synchronising may be about to: its peers retry each ten seconds. */
export const CONNECT_WITHIN_MS = 25_000;

const readProc = () => readFile("/proc/drbd", "utf8").catch(() => "");

export const hasDrbd = async (): Promise<boolean> => /^version: 8\.4\./.test(await readProc());

/** By minor. One that has neither a disk nor a peer is left out. */
export function parseMirrors(text: string): Map<number, MirrorState> {
  const mirrors = new Map<number, MirrorState>();
  for (const block of text.split(/^(?= *\d+: cs:)/m)) {
    const head = /^ *(\d+): cs:(\w+) ro:(\w+)\/\w+ ds:(\w+)\/(\w+)/.exec(block);
    if (!head) continue;
    const [, minor, connection = "", role = "", disk = "", peerDisk = ""] = head;
    const percent = /sync'ed: *([\d.]+)%/.exec(block)?.[1];
    const left = /finish: (\d+):(\d+):(\d+)/.exec(block)?.slice(1);
    mirrors.set(Number(minor), {
      connection,
      role,
      disk,
      peerDisk,
      percent: percent === undefined ? null : Number(percent),
      secondsLeft: left?.reduce((sum, part) => sum * 60 + Number(part), 0) ?? null,
    });
  }
  return mirrors;
}

const readMirrors = async () => parseMirrors(await readProc());

export const readMirror = async (minor: number) => (await readMirrors()).get(minor) ?? null;

/** Their states, once `enough` says so or the time is up. */
export async function watchMirrors(
  minors: number[],
  withinMs: number,
  signal: AbortSignal,
  enough: (mirrors: (MirrorState | null)[]) => boolean,
): Promise<(MirrorState | null)[]> {
  const deadline = performance.now() + withinMs;
  for (;;) {
    const all = await readMirrors();
    const mirrors = minors.map((minor) => all.get(minor) ?? null);
    if (enough(mirrors) || performance.now() >= deadline) return mirrors;
    await sleep(LOOK_EVERY_MS, undefined, { signal });
  }
}

export async function settle(minors: number[], withinMs: number, signal: AbortSignal) {
  const stirring = (all: (MirrorState | null)[]) => all.every(inSync) || all.some(isSyncing);
  await watchMirrors(minors, withinMs, signal, (all) => !all.some(isSyncing));
  return watchMirrors(minors, CONNECT_WITHIN_MS, signal, stirring);
}
