/** Programs and folders that cannot outlive the process that made them, even if it is killed. */
import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { spawnLogged } from "../daemon.ts";

const MAX_OUTPUT_BYTES = 2 ** 29;

/** Debian keeps the daemons in sbin, which not every PATH has. */
const withPath = (env: NodeJS.ProcessEnv) => ({ PATH: `${process.env.PATH}:/usr/sbin:/sbin`, ...env });

export const tiedToUs = (command: string[]) => ["setpriv", "--pdeathsig", "KILL", ...command];

/** Gives what the command printed. A failure rejects, with its error output in the message. */
export async function run(command: string[], env: NodeJS.ProcessEnv = {}): Promise<string> {
  const [program = "", ...args] = tiedToUs(command);
  const options = { env: withPath(env), maxBuffer: MAX_OUTPUT_BYTES };
  return (await promisify(execFile)(program, args, options)).stdout.trim();
}

/** Resolves with the first truthy answer. A check that throws is tried again. */
export async function until<T>(what: string, check: () => T | Promise<T>, timeoutMs = 60_000) {
  const deadline = Date.now() + timeoutMs;
  for (let pause = 10; ; pause = Math.min(pause * 2, 200)) {
    let cause: unknown;
    try {
      const answer = await check();
      if (answer) return answer;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting until ${what}.`, { cause });
    await sleep(pause);
  }
}

export async function end(child: ChildProcess | undefined): Promise<void> {
  if (!child || child.exitCode !== null || child.signalCode !== null) return;
  child.kill("SIGKILL");
  await once(child, "exit");
}

/** A program that runs until it is killed, and can then be started again. */
export class Daemon {
  #child: ChildProcess | undefined;

  constructor(
    private readonly command: string[],
    private readonly logFile: string,
    private readonly isReady: () => unknown = () => true,
    private readonly env: NodeJS.ProcessEnv = {},
  ) {}

  get pid(): number | undefined {
    return this.#child?.pid;
  }

  /** Does nothing new if it is running. */
  async start(): Promise<void> {
    this.#child ??= spawnLogged(tiedToUs(this.command), this.logFile, withPath(this.env));
    await until(`the program that logs to ${this.logFile} is ready`, this.isReady);
  }

  async kill(): Promise<void> {
    await end(this.#child);
    this.#child = undefined;
  }
}

/** A shell waits for the end of its input, which our death also brings, and then removes the folder. */
export function temporaryFolder(prefix: string) {
  const path = mkdtempSync(join(tmpdir(), prefix));
  const script = 'read -r _; rm -rf "$0" || { sleep 1; rm -rf "$0"; }';
  const janitor = spawn("sh", ["-c", script, path], { stdio: ["pipe", "ignore", "ignore"], detached: true });
  const removed = once(janitor, "exit");
  return {
    path,
    async remove(): Promise<void> {
      janitor.stdin.end();
      await removed;
    },
  };
}
