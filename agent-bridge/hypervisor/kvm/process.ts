/** One QEMU, in a session and a folder of its own, so that it outlives the bridge and is found again. */
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { readFileSync } from "node:fs";
import { open, readFile } from "node:fs/promises";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { count, guest, type Runtime, runtime } from "../../../src/bridges/protocol/guests.ts";
import { ConfigError } from "../../config-file.ts";
import { replaceFile } from "../../durable-file.ts";
import { withoutControls } from "../../error-text.ts";
import { CommandFailure } from "../../handler.ts";
import type { Log } from "../../log.ts";
import { readState } from "../../state-file.ts";
import { Monitor } from "./monitor.ts";

/** In the guest's folder, which is QEMU's working directory. */
export const FILES = {
  record: "guest.json",
  pid: "qemu.pid",
  log: "qemu.log",
  monitor: "monitor.sock",
  serial: "serial.sock",
  vnc: "vnc.sock",
  agent: "agent.sock",
  seed: "seed.iso",
};

/** A stored format, since a guest runs on through an upgrade of the bridge. */
const guestRecord = v.object({
  runtime,
  seed: guest.entries.seed,
  since: count,
  /** Its NICs are plugged in. Until then it has not run. */
  isReady: v.boolean(),
  /** Ganeti started it. Its runtime then lists no device, and its sockets are links to Ganeti's. */
  isGanetis: v.optional(v.boolean()),
});

export type GuestRecord = v.InferOutput<typeof guestRecord>;

const POLL_MS = 50;

/** Tells a process from a later one with its number. Undefined once its last thread has let go of its files. */
function birthOf(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    const [state, threads, birth] = [fields[0], fields[17], fields[19]];
    return state === "Z" && threads === "1" ? undefined : birth;
  } catch (error) {
    if (/ENOENT|ESRCH/.test(String(error))) return undefined;
    throw error;
  }
}

export class QemuProcess {
  readonly directory: string;
  /** QMP's, by name. */
  readonly events = new EventEmitter();
  record: GuestRecord;
  readonly #pid: number;
  readonly #birth: string | undefined;
  #monitor: Promise<Monitor> | undefined;

  private constructor(directory: string, record: GuestRecord, pid: number | undefined) {
    this.directory = directory;
    this.record = record;
    this.#pid = pid ?? 0;
    this.#birth = pid ? birthOf(pid) : undefined;
  }

  static async spawn(directory: string, record: GuestRecord, program: string, args: string[]) {
    await replaceFile(join(directory, FILES.record), JSON.stringify(record));
    const log = await open(join(directory, FILES.log), "a", 0o600);
    try {
      // The bridge's own environment may hold secrets.
      const env = { PATH: process.env.PATH };
      const child = spawn(program, args, {
        cwd: directory,
        env,
        detached: true,
        stdio: ["ignore", log.fd, log.fd],
      });
      child.unref();
      await once(child, "spawn");
      return new QemuProcess(directory, record, child.pid);
    } finally {
      await log.close();
    }
  }

  /** The one that an earlier bridge started here, which may be gone. */
  static async adopt(directory: string, uuid: string, log: Log): Promise<QemuProcess | undefined> {
    const read = (path: string) => readFile(path, "utf8").catch(() => "");
    const pid = Number(await read(join(directory, FILES.pid)));
    const isAlive = pid > 0 && (await read(`/proc/${pid}/cmdline`)).split("\0").includes(uuid);
    const record = await readState(join(directory, FILES.record), guestRecord, log);
    // A guest that the host does not report could be started a second time.
    if (isAlive && !record)
      throw new ConfigError(
        `state_dir: process ${pid} is a guest whose record in ${directory} is damaged; end it`,
      );
    return record && new QemuProcess(directory, record, isAlive ? pid : undefined);
  }

  get runtime(): Runtime {
    return this.record.runtime;
  }

  async save(values: Partial<GuestRecord>): Promise<void> {
    this.record = { ...this.record, ...values };
    await replaceFile(join(this.directory, FILES.record), JSON.stringify(this.record));
  }

  isGone(): boolean {
    return this.#birth === undefined || birthOf(this.#pid) !== this.#birth;
  }

  /** False if the time runs out first. */
  async until(isMet: () => boolean | Promise<boolean>, ms: number, signal?: AbortSignal): Promise<boolean> {
    for (
      const deadline = performance.now() + ms;
      !(await isMet());
      await sleep(POLL_MS, undefined, { signal })
    )
      if (performance.now() > deadline) return false;
    return true;
  }

  /** With SIGTERM, QEMU flushes its disks first. */
  async end(): Promise<void> {
    for (const name of ["SIGTERM", "SIGKILL"]) {
      try {
        if (!this.isGone()) process.kill(this.#pid, name);
      } catch (error) {
        if (!this.isGone()) throw error;
      }
      if (await this.until(() => this.isGone(), 30_000)) return;
    }
    throw new CommandFailure("failed", `QEMU (process ${this.#pid}) does not end. Check the host's storage.`);
  }

  async lastWords(): Promise<string> {
    const said = await readFile(join(this.directory, FILES.log), "utf8").catch(() => "");
    return withoutControls(said.slice(-1000));
  }

  /** Goes through the folder's descriptor, since a socket's path has at most 107 bytes. */
  async connect(name: string): Promise<Socket> {
    const folder = await open(this.directory);
    try {
      const socket = connect(`/proc/self/fd/${folder.fd}/${name}`);
      await once(socket, "connect");
      return socket;
    } finally {
      await folder.close();
    }
  }

  async #greet(): Promise<Monitor> {
    const socket = await this.connect(FILES.monitor).catch(() => {
      throw new CommandFailure("failed", "QEMU's monitor cannot be reached.");
    });
    const monitor = new Monitor(socket, (name, data) => this.events.emit(name, data));
    await monitor.execute("qmp_capabilities").catch((error) => {
      monitor.close();
      throw error;
    });
    socket.on("close", () => {
      this.#monitor = undefined;
    });
    return monitor;
  }

  /** QEMU serves one client at a time, and Ganeti may still need its turn. It names its sockets after guests' names. */
  async #visit(command: string, args: object): Promise<unknown> {
    const monitor = await this.#greet();
    try {
      const answer = await monitor.execute("query-uuid");
      if (!v.is(v.object({ UUID: v.literal(this.runtime.guest.uuid) }), answer))
        throw new CommandFailure("failed", "Another guest answers on this guest's monitor.");
      return await monitor.execute(command, args);
    } finally {
      monitor.close();
    }
  }

  execute(command: string, args?: object): Promise<unknown>;
  execute<Output>(command: string, args: object, schema: v.GenericSchema<unknown, Output>): Promise<Output>;
  async execute(command: string, args: object = {}, schema: v.GenericSchema = v.unknown()) {
    if (this.record.isGanetis) return v.parse(schema, await this.#visit(command, args));
    this.#monitor ??= this.#greet().catch((error) => {
      this.#monitor = undefined;
      throw error;
    });
    return v.parse(schema, await (await this.#monitor).execute(command, args));
  }

  /** QEMU's run state. */
  async status(): Promise<string> {
    return (await this.execute("query-status", {}, v.object({ status: v.string() }))).status;
  }

  /** Leaves it running. */
  release(): void {
    this.#monitor?.then(
      (monitor) => monitor.close(),
      () => {},
    );
  }
}
