/** Where a check runs: the Debian root with the run's folder mounted in it, and a fresh Rackwire beside it. */
import { type ChildProcess, execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { callLoopback, keepTrying } from "../../agent-bridge/simulator/loopback-client.ts";
import { spawnLogged, startDaemon } from "../lab/daemon.ts";
import { LabError } from "../lab/lab-error.ts";
import { API_URL } from "../lab/layout.ts";
import { SOURCES } from "./check.ts";

/** The run's folder and this one, as programs in the root see them. */
export const RUN_IN_ROOT = "/mnt";
export const SOURCES_IN_ROOT = "/opt";
export const ADMIN_PASSWORD = "conformance";

const START_TIMEOUT_MS = 180_000;
const ROOT_ENVIRONMENT = { PATH: "/usr/sbin:/usr/bin", LANG: "C.UTF-8", HOME: RUN_IN_ROOT };

type Environment = Record<string, string>;

export class Sandbox {
  /** More variables for `rackwire` commands. */
  commandEnvironment: Environment = {};
  readonly #places;

  /** The mounts are this process's own, so several runs can share a root. */
  constructor(places: { root: string; programs: string; folder: string }) {
    this.#places = places;
    execFileSync("ip", ["link", "set", "lo", "up"]);
    const mounts = {
      "/proc": "/proc",
      "/dev": "/dev",
      "/sys": "/sys",
      [RUN_IN_ROOT]: places.folder,
      [SOURCES_IN_ROOT]: SOURCES,
    };
    for (const [inside, outside] of Object.entries(mounts)) {
      execFileSync("mount", ["--rbind", outside, join(places.root, inside)]);
    }
  }

  path(file: string): string {
    return join(this.#places.folder, file);
  }

  read(file: string): string {
    return readFileSync(this.path(file), "utf8");
  }

  /** Gives the file's path in the root. */
  write(file: string, text: string): string {
    writeFileSync(this.path(file), text);
    return join(RUN_IN_ROOT, file);
  }

  /** Starts a program of the root, with its output in `<name>.log`. */
  spawn(name: string, command: string[], env: Environment = {}): ChildProcess {
    return spawnLogged(this.#inRoot(command), this.path(`${name}.log`), { ...ROOT_ENVIRONMENT, ...env });
  }

  /** Runs one to its end, and says whether it succeeded. */
  async succeeds(name: string, command: string[], env: Environment = {}): Promise<boolean> {
    const [status] = await once(this.spawn(name, command, env), "exit");
    return status === 0;
  }

  async run(name: string, command: string[], env: Environment = {}): Promise<void> {
    if (!(await this.succeeds(name, command, env))) {
      throw new LabError(`${command.join(" ")} failed. See ${this.path(`${name}.log`)}.`);
    }
  }

  async startServer(name: string, command: string[], readyUrl: string): Promise<void> {
    startDaemon(this.#inRoot(command), this.path(`${name}.log`), ROOT_ENVIRONMENT);
    await this.#waitFor(name, readyUrl);
  }

  /** Gives its URL. */
  async startRackwire(options: string[]): Promise<string> {
    const serve = [process.execPath, join(this.#places.programs, "rackwire.js"), "serve", "--no-demo"];
    startDaemon(
      [...serve, "--port", new URL(API_URL).port, "--state", this.path("rackwire"), ...options],
      this.path("rackwire.log"),
      { RACKWIRE_ADMIN_PASSWORD: ADMIN_PASSWORD },
    );
    await this.#waitFor("rackwire", `${API_URL}/healthcheck`);
    return API_URL;
  }

  /** Starts a bridge beside it, with this TOML. */
  startBridge(name: string, config: string): void {
    this.write(`${name}.toml`, config);
    const bridge = [process.execPath, join(this.#places.programs, "rackwire-bridge.js")];
    startDaemon([...bridge, "--config", this.path(`${name}.toml`)], this.path(`${name}.log`));
  }

  /** Runs a `rackwire` command, as the admin of the one that was started. */
  rackwire(...args: string[]): Promise<{ status: number; stdout: string; stderr: string }> {
    const env = { OS_CLIENT_CONFIG_FILE: this.path("rackwire/clouds.yaml"), ...this.commandEnvironment };
    return new Promise((resolve) =>
      execFile(
        process.execPath,
        [join(this.#places.programs, "rackwire.js"), ...args],
        { env },
        (error, stdout, stderr) => resolve({ status: error ? Number(error.code) : 0, stdout, stderr }),
      ),
    );
  }

  #inRoot(command: string[]): string[] {
    return ["unshare", `--root=${this.#places.root}`, `--wd=${RUN_IN_ROOT}`, ...command];
  }

  async #waitFor(name: string, url: string): Promise<void> {
    const signal = AbortSignal.timeout(START_TIMEOUT_MS);
    await keepTrying(signal, () => callLoopback(url, { signal })).catch(() => {
      throw new LabError(`${name} did not become ready. See ${this.path(`${name}.log`)}.`);
    });
  }
}

export const iniFile = (sections: Record<string, Record<string, string | number | boolean>>): string =>
  Object.entries(sections)
    .flatMap(([name, keys]) => [
      `[${name}]`,
      ...Object.entries(keys).map(([key, value]) => `${key} = ${value}`),
    ])
    .join("\n");
