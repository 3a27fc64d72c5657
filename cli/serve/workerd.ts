/** Ties workerd's life to ours. Miniflare starts it, but does not hand out the process. */
import { ChildProcess, spawn } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { basename } from "node:path";

const FLUSH_LIMIT_MS = 500;

/** If we are killed, an orphaned workerd would keep the port and the database. A shell sees our end of a pipe close. */
function killWhenWeDie(workerd: ChildProcess): void {
  if (process.platform === "win32") return;
  const script = 'trap "" INT TERM HUP; read -r _; kill -9 "$0"';
  const watcher = spawn("/bin/sh", ["-c", script, String(workerd.pid)], {
    stdio: ["pipe", "ignore", "ignore"],
  });
  watcher.on("error", () => undefined).unref();
  // Once workerd is gone, its id may be given to another process.
  workerd.once("exit", () => watcher.kill("SIGKILL"));
}

/** Miniflare's listeners would exit at once. Where the command has its own, those alone decide. */
export function keepingSignals<Made>(make: () => Made): Made {
  const before = (["SIGINT", "SIGTERM"] as const).map((signal) => ({
    signal,
    own: process.listeners(signal),
  }));
  const made = make();
  for (const { signal, own } of before.filter((each) => each.own.length > 0))
    for (const added of process.listeners(signal)) if (!own.includes(added)) process.off(signal, added);
  return made;
}

/**
 * Runs `start`, and calls `onExit` when the workerd that it spawned has ended. The function that it
 * returns has workerd send the rest of its answers, and waits a moment for that: an open stream never ends.
 */
export async function superviseWorkerd(
  start: () => Promise<unknown>,
  onExit: () => void,
): Promise<() => Promise<void>> {
  let workerd: ChildProcess | undefined;
  const onChild = (message: unknown) => {
    const child = message instanceof Object && "process" in message ? message.process : undefined;
    if (!(child instanceof ChildProcess)) return;
    child.once("spawn", () => {
      if (!basename(child.spawnfile).startsWith("workerd")) return;
      workerd = child;
      killWhenWeDie(child);
      child.once("exit", onExit);
    });
  };
  subscribe("child_process", onChild);
  try {
    await start();
  } finally {
    unsubscribe("child_process", onChild);
  }
  return async () => {
    if (!workerd?.kill("SIGTERM")) return;
    await once(workerd, "exit", { signal: AbortSignal.timeout(FLUSH_LIMIT_MS) }).catch(() => undefined);
  };
}
