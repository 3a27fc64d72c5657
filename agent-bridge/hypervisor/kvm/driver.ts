/** The `kvm` hypervisor: QEMU, with KVM where the host has it. */
import { mkdir, readdir, rm } from "node:fs/promises";
import { machine } from "node:os";
import { join } from "node:path";
import { addAbortSignal, type Duplex } from "node:stream";
import type { GuestDisk } from "../../../src/bridges/protocol/disks.ts";
import type { ConsoleKind, Guest, GuestDevice, Runtime } from "../../../src/bridges/protocol/guests.ts";
import { Turns } from "../../bmc/turns.ts";
import { ConfigError } from "../../config-file.ts";
import { errorCode } from "../../error-text.ts";
import { CommandFailure, refused } from "../../handler.ts";
import { MIB } from "../disks/blocks.ts";
import { runTool } from "../disks/tool.ts";
import type { HypervisorDriver, Presence } from "../guests/driver.ts";
import type { Host, HostBasics } from "../host.ts";
import { adoptGanetis, findGanetis, openScreen, refuseIfGanetis } from "./adoption.ts";
import { nodeName } from "./devices.ts";
import { plug, unplug } from "./hotplug.ts";
import { destroy, guestsFolder, type Launch, makeReady, powerDown, spawnGuest } from "./lifetime.ts";
import { presenceOf } from "./presence.ts";
import { FILES, QemuProcess } from "./process.ts";
import { findResources, newRuntime } from "./resources.ts";
import { requireLink } from "./taps.ts";

const NEVER = new AbortController().signal;

/** Run states from which a guest never runs again. */
const DEAD = ["shutdown", "internal-error", "guest-panicked"];
const MIGRATING = ["inmigrate", "finish-migrate", "postmigrate"];

export class KvmDriver implements HypervisorDriver {
  readonly #host: HostBasics;
  readonly #guests = new Map<string, QemuProcess>();
  readonly #serials = new WeakMap<QemuProcess, Duplex>();
  readonly #turns = new Turns();

  private constructor(host: HostBasics) {
    this.#host = host;
  }

  static async open(host: HostBasics): Promise<KvmDriver> {
    if (machine() !== "x86_64") throw new ConfigError("hypervisor.hypervisors: kvm needs an x86_64 host");
    await runTool(host.config.qemu, "-version").catch((error: Error) => {
      throw new ConfigError(`hypervisor.qemu: ${error.message}`);
    });
    const driver = new KvmDriver(host);
    const folder = guestsFolder(host);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    for (const uuid of await readdir(folder)) {
      const qemu = await QemuProcess.adopt(join(folder, uuid), uuid, host.log);
      if (qemu?.record.isReady) driver.#guests.set(uuid, qemu);
      // It has never run, and the command that was cut short begins anew.
      else if (qemu) await destroy(host, qemu);
      else await rm(join(folder, uuid), { recursive: true, force: true });
    }
    await driver.#adopt().catch((error: Error) => {
      throw new ConfigError(`hypervisor.ganeti_run_dir: ${error.message}`);
    });
    return driver;
  }

  find(uuid: string): QemuProcess | undefined {
    const qemu = this.#guests.get(uuid);
    return qemu?.isGone() ? undefined : qemu;
  }

  runtime = (uuid: string) => this.find(uuid)?.runtime;

  requireMovable(uuid: string): void {
    const qemu = this.find(uuid);
    if (qemu) refuseIfGanetis(qemu, "migrate");
  }

  async list(): Promise<Presence[]> {
    await this.#adopt();
    const present = await Promise.all([...this.#guests.values()].map(presenceOf));
    for (const uuid of this.#guests.keys()) if (!this.find(uuid)) void this.#bury(uuid);
    return present.filter(({ uuid }) => this.find(uuid));
  }

  async check(guest: Guest): Promise<void> {
    await findResources(this.#host, await newRuntime({ ...guest, disks: [] }));
    for (const nic of guest.nics) await requireLink(this.#host, nic);
  }

  async start(guest: Guest, paused: boolean, signal: AbortSignal): Promise<void> {
    await this.#adopt();
    return this.#turns.take(guest.uuid, signal, async () => {
      const status = await this.#statusOf(guest.uuid);
      if (status && MIGRATING.includes(status))
        throw refused(
          "What is left of a migration is in the way. Migrate with cleanup, or shut the instance down.",
        );
      if (!status) await this.#launch({ runtime: await newRuntime(guest), seed: guest.seed }, signal);
      if (!paused && (status ?? "prelaunch") === "prelaunch") await this.resume(guest.uuid);
    });
  }

  receive(runtime: Runtime, { disks, seed }: Guest, signal: AbortSignal): Promise<void> {
    return this.#turns.take(runtime.guest.uuid, signal, async () => {
      const status = await this.#statusOf(runtime.guest.uuid);
      if (status === "inmigrate") return;
      if (status) throw refused("The instance is on this host already. Migrate with cleanup.");
      const here = runtime.guest.disks.map(({ uuid, readOnly }) => {
        const disk = disks.find((each) => each.uuid === uuid);
        if (disk) return { ...disk, readOnly };
        throw refused("The guest runs with a disk that the instance no longer has. Reboot it first.");
      });
      const guest = { ...runtime.guest, disks: here };
      await this.#launch({ runtime: { ...runtime, guest }, seed, isIncoming: true }, signal);
    });
  }

  async pause(uuid: string): Promise<void> {
    await kvmProcess(this, uuid).execute("stop");
  }

  async resume(uuid: string): Promise<void> {
    await kvmProcess(this, uuid).execute("cont");
  }

  async stop(uuid: string, timeoutSeconds: number, signal: AbortSignal): Promise<void> {
    await this.#adopt();
    return this.#turns.take(uuid, signal, async () => {
      const qemu = this.find(uuid);
      if (qemu) await powerDown(qemu, timeoutSeconds, signal);
      await this.#destroy(uuid);
    });
  }

  restart(uuid: string, timeoutSeconds: number, signal: AbortSignal): Promise<void> {
    return this.#ifHere(uuid, signal, async (qemu) => {
      if (MIGRATING.includes(await qemu.status())) return;
      await powerDown(qemu, timeoutSeconds, signal);
      // It cannot come back as it ran. The start that follows in a reboot makes it anew.
      if (qemu.record.isGanetis) return this.#destroy(uuid);
      const { balloon: _balloon, ...runtime } = qemu.runtime;
      await this.#launch({ runtime, seed: qemu.record.seed }, signal);
      await this.resume(uuid);
    });
  }

  evict(uuid: string, seenAt: number, signal: AbortSignal): Promise<void> {
    return this.#ifHere(uuid, signal, async ({ record }) => record.since <= seenAt && this.#destroy(uuid));
  }

  balloon(uuid: string, memory: number, signal: AbortSignal): Promise<void> {
    return this.#ifHere(uuid, signal, async (qemu) => {
      const most = qemu.runtime.guest.memory;
      if (memory > most) throw refused(`The guest was started with ${most} MiB. Reboot it to give it more.`);
      await qemu.execute("balloon", { value: memory * MIB });
      await qemu.save({ runtime: { ...qemu.runtime, balloon: memory } });
    });
  }

  plug(uuid: string, device: GuestDevice, signal: AbortSignal): Promise<void> {
    return this.#ifHere(uuid, signal, (qemu) => {
      refuseIfGanetis(qemu, "take a new device");
      return plug(this.#host, qemu, device);
    });
  }

  unplug(uuid: string, device: string, signal: AbortSignal): Promise<void> {
    return this.#ifHere(uuid, signal, (qemu) => {
      refuseIfGanetis(qemu, "give up a device");
      return unplug(this.#host, qemu, device, signal);
    });
  }

  resizeDisk(uuid: string, disk: GuestDisk): Promise<void> {
    return this.#ifHere(uuid, NEVER, async (qemu) => {
      refuseIfGanetis(qemu, "see a disk's new size");
      if (disk.uuid in qemu.runtime.places)
        await qemu.execute("block_resize", { "node-name": nodeName(disk.uuid), size: disk.size * MIB });
    });
  }

  /** As upstream's does, it sets going a guest that was started paused. */
  async openConsole(uuid: string, kind: ConsoleKind, signal: AbortSignal): Promise<Duplex> {
    const qemu = kvmProcess(this, uuid);
    const isSerial = kind === "serial";
    // Asked first, since that also tells that the sockets are this guest's.
    if (qemu.record.isGanetis) await qemu.status();
    if (isSerial && qemu.runtime.guest.hvparams.serial_console === false)
      throw refused("The instance was started with no serial console.");
    const isGanetisScreen = qemu.record.isGanetis && !isSerial;
    // QEMU serves one at a time.
    if (isSerial) this.#serials.get(qemu)?.destroy(refused("Someone else has taken the console."));
    const socket = await (isGanetisScreen ? openScreen(qemu) : qemu.connect(FILES[kind]));
    addAbortSignal(
      signal,
      socket.on("error", () => {}),
    );
    if (isSerial) this.#serials.set(qemu, socket);
    if (qemu.record.isReady && (await qemu.status()) === "prelaunch") await qemu.execute("cont");
    return socket;
  }

  async close(): Promise<void> {
    for (const qemu of this.#guests.values()) qemu.release();
  }

  /** Ganeti may start guests for as long as it runs beside the bridge, so this is done again and again. */
  async #adopt(): Promise<void> {
    for (const found of await findGanetis(this.#host)) {
      const { uuid } = found.guest;
      if (this.find(uuid)) continue;
      await this.#turns.take(uuid, NEVER, async () => {
        if (this.find(uuid)) return;
        await this.#destroy(uuid);
        const qemu = await adoptGanetis(this.#host, found);
        if (qemu) this.#guests.set(uuid, qemu);
      });
    }
  }

  #ifHere(uuid: string, signal: AbortSignal, work: (qemu: QemuProcess) => Promise<unknown>): Promise<void> {
    return this.#turns.take(uuid, signal, async () => {
      const qemu = this.find(uuid);
      if (qemu) await work(qemu);
    });
  }

  /** Undefined if there is nothing here that a new start could harm. */
  async #statusOf(uuid: string): Promise<string | undefined> {
    const qemu = this.find(uuid);
    const status = qemu?.record.isReady ? await qemu.status() : undefined;
    return status && DEAD.includes(status) ? undefined : status;
  }

  async #launch(launch: Launch, signal: AbortSignal): Promise<void> {
    const { uuid } = launch.runtime.guest;
    await this.#destroy(uuid);
    const qemu = await spawnGuest(this.#host, launch);
    this.#guests.set(uuid, qemu);
    await makeReady(this.#host, qemu, signal).catch(async (error) => {
      await this.#destroy(uuid);
      throw error;
    });
  }

  async #destroy(uuid: string): Promise<void> {
    const qemu = this.#guests.get(uuid);
    if (qemu) await destroy(this.#host, qemu);
    this.#guests.delete(uuid);
  }

  /** Clears up after one that ended by itself. */
  #bury(uuid: string): Promise<void> {
    const { log } = this.#host;
    const clearing = this.#turns.take(uuid, NEVER, async () => {
      const qemu = this.#guests.get(uuid);
      if (!qemu?.isGone()) return;
      log.warn("A guest has ended", { guest: qemu.runtime.guest.name, said: await qemu.lastWords() });
      await this.#destroy(uuid);
    });
    return clearing.catch((error) =>
      log.warn("Cannot clear up after a guest", { uuid, code: errorCode(error) }),
    );
  }
}

function kvmProcess(driver: HypervisorDriver | undefined, uuid: string): QemuProcess {
  const qemu = driver instanceof KvmDriver ? driver.find(uuid) : undefined;
  if (qemu) return qemu;
  throw new CommandFailure("failed", "The guest is not on this host.");
}

export const kvmGuest = ({ drivers }: Host, uuid: string): QemuProcess =>
  kvmProcess(drivers.get("kvm"), uuid);
