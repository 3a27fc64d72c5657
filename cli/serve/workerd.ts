/** Ties workerd's life to ours. Miniflare starts it, but does not hand out the process. */
import { ChildProcess, spawn } from "node:child_process";
import { subscribe, unsubscribe } from "node:diagnostics_channel";
import { basename } from "node:path";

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

/** Runs `start`, and calls `onExit` when the workerd that it spawned has ended. */
export async function superviseWorkerd<Started>(
  start: () => Promise<Started>,
  onExit: () => void,
): Promise<Started> {
  const onChild = (message: unknown) => {
    const child = message instanceof Object && "process" in message ? message.process : undefined;
    if (!(child instanceof ChildProcess)) return;
    child.once("spawn", () => {
      if (!basename(child.spawnfile).startsWith("workerd")) return;
      killWhenWeDie(child);
      child.once("exit", onExit);
    });
  };
  subscribe("child_process", onChild);
  try {
    return await start();
  } finally {
    unsubscribe("child_process", onChild);
  }
}
