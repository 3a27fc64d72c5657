/** Keeps one dnsmasq process running. */
import { type ChildProcess, spawn } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { delayAfter } from "../back-off.ts";
import type { Log } from "../log.ts";

const RESTART = { firstMs: 250, maxMs: 30_000 };
const START_LIMIT_MS = 20_000;
const STOP_LIMIT_MS = 3000;
/** An unprivileged user's PATH usually lacks sbin. The locale keeps the messages as we expect them. */
export const ENVIRONMENT = {
  PATH: "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin",
  LC_ALL: "C",
};

export interface DnsmasqOptions {
  program: string;
  interface: string;
  configPath: string;
  onLine(text: string): void;
  log: Log;
}

export interface Dnsmasq {
  /** Makes it read its hosts file again. */
  reload(): void;
  stop(): Promise<void>;
}

interface Running {
  child: ChildProcess;
  /** Resolves to the exit code or the signal. */
  ended: Promise<string>;
}

const configArgument = (configPath: string) => `--conf-file=${configPath}`;

function launch({ program, configPath, onLine, log, interface: name }: DnsmasqOptions): Promise<Running> {
  const child = spawn(program, ["--keep-in-foreground", configArgument(configPath)], {
    env: ENVIRONMENT,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const ended = new Promise<string>((resolve) =>
    child.on("close", (code, signal) => resolve(`${signal ?? code}`)),
  );
  const limit = setTimeout(() => child.kill("SIGKILL"), START_LIMIT_MS);
  let complaint: string | undefined;
  return new Promise<Running>((resolve, reject) => {
    createInterface({ input: child.stderr }).on("line", (line) => {
      const text = line.replace(/^.*?dnsmasq[\w-]*(\[\d+\])?: /, "");
      if (text === "") return;
      complaint ??= text;
      log.info("dnsmasq", { interface: name, text });
      onLine(text);
      // It says this once its sockets are bound.
      if (text.startsWith("started, version")) resolve({ child, ended });
    });
    child.on("error", (error) =>
      reject(
        new Error(
          `Cannot run dnsmasq (${error.message}). Install it (Debian: dnsmasq-base), or set netboot.dnsmasq.`,
        ),
      ),
    );
    void ended.then((how) =>
      reject(
        new Error(
          `dnsmasq did not start on ${name}: ${complaint ?? `it ended with ${how}`}. Check that the interface is up ` +
            "with an address, that no other DHCP or TFTP server uses it, and that the bridge has " +
            "CAP_NET_ADMIN, CAP_NET_RAW and CAP_NET_BIND_SERVICE.",
        ),
      ),
    );
  }).finally(() => clearTimeout(limit));
}

/** Rejects if the first start fails. After that, dnsmasq is restarted for as long as it takes. */
export async function superviseDnsmasq(options: DnsmasqOptions): Promise<Dnsmasq> {
  const { log, interface: name } = options;
  const stopping = new AbortController();
  let running = await launch(options);

  async function keepAlive() {
    let failures = 0;
    while (!stopping.signal.aborted) {
      const since = Date.now();
      const how = await running.ended;
      if (stopping.signal.aborted) return;
      if (Date.now() - since > RESTART.maxMs) failures = 0;
      const pause = delayAfter(failures++, RESTART);
      log.warn("dnsmasq is down and will be restarted", { interface: name, ended: how, afterMs: pause });
      try {
        await sleep(pause, undefined, { signal: stopping.signal });
        running = await launch(options);
        // A reload that was asked for while it started has not reached it.
        running.child.kill(stopping.signal.aborted ? "SIGKILL" : "SIGHUP");
      } catch (error) {
        if (!stopping.signal.aborted) log.error("dnsmasq could not be restarted", { error: String(error) });
      }
    }
    await running.ended;
  }
  const supervision = keepAlive();

  return {
    reload: () => void running.child.kill("SIGHUP"),
    async stop() {
      stopping.abort();
      running.child.kill("SIGTERM");
      const limit = setTimeout(() => running.child.kill("SIGKILL"), STOP_LIMIT_MS);
      await supervision;
      clearTimeout(limit);
    },
  };
}

/** Ends the dnsmasq that a killed bridge left behind, which would go on answering from a stale list. */
export async function endOrphan(pidPath: string, configPath: string, log: Log): Promise<void> {
  const read = (path: string) => readFile(path, "utf8").catch(() => "");
  const pid = Number(await read(pidPath));
  // After a reboot the id may be another program's, so the command line must name our config.
  const isAlive = async () =>
    (await read(`/proc/${pid}/cmdline`)).split("\0").includes(configArgument(configPath));
  if (!(await isAlive())) return;
  log.warn("ending a dnsmasq left by an earlier run", { pid });
  const deadline = Date.now() + STOP_LIMIT_MS;
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has just ended, or it is another user's: the wait below tells which.
  }
  while (await isAlive()) {
    if (Date.now() > deadline)
      throw new Error(`Cannot end dnsmasq ${pid}, left by an earlier run. End it as root.`);
    await sleep(20);
  }
}
