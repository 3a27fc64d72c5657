/** Runs the operator's program once: no shell, one JSON document on its standard input. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { errorCode, withoutControls } from "../error-text.ts";

/** The end of a long output is what names the cause. */
const KEPT_OUTPUT = 2000;
/** A helper that the hook left running, such as an SSH master, may hold its error output open. */
const LAST_OUTPUT_MS = 200;

export interface Hook {
  command: string[];
  timeoutSeconds: number;
}

/** Gives what went wrong, as the end of a sentence about the hook, or undefined. */
export async function runHook(hook: Hook, input: unknown, signal: AbortSignal): Promise<string | undefined> {
  signal.throwIfAborted();
  const [program = "", ...args] = hook.command;
  // In a process group of its own, so that what it started ends with it.
  const child = spawn(program, args, { stdio: ["pipe", "ignore", "pipe"], detached: true });
  const { pid } = child;
  if (pid === undefined) {
    const [error] = await once(child, "error");
    return `could not be started (${errorCode(error)}). Check switches.hook in the bridge's config.`;
  }

  let output = "";
  child.stderr.setEncoding("utf8").on("data", (text) => {
    output = (output + text).slice(-KEPT_OUTPUT);
  });
  // A hook need not read its input.
  child.stdin.on("error", () => undefined).end(`${JSON.stringify(input)}\n`);

  let timedOut = false;
  const end = () => {
    try {
      process.kill(-pid, "SIGKILL");
    } catch {
      // It has become another user, as under sudo. It is waited for, so that no later hook overtakes it.
    }
  };
  const timer = setTimeout(() => {
    timedOut = true;
    end();
  }, hook.timeoutSeconds * 1000);
  signal.addEventListener("abort", end);
  const closed = once(child, "close");
  const [status, killedBy] = await once(child, "exit");
  clearTimeout(timer);
  signal.removeEventListener("abort", end);
  if (status !== 0) await Promise.race([closed, sleep(LAST_OUTPUT_MS)]);
  // Drained rather than closed, which would end such a helper at its next write.
  child.stderr.removeAllListeners("data").resume();

  signal.throwIfAborted();
  if (status === 0) return undefined;
  const ending = timedOut
    ? `did not end within ${hook.timeoutSeconds} s (switches.timeout_seconds)`
    : `ended with ${killedBy ?? `status ${status}`}`;
  const said = withoutControls(output);
  return said ? `${ending}: ${said}` : `${ending}, and wrote no error output.`;
}
