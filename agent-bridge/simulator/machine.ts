/** A machine in memory: its firmware picks a boot device, and it runs the simulated agent or an image. */
import { setTimeout as sleep } from "node:timers/promises";
import type { BootMode, Power } from "../../src/bridges/protocol/commands.ts";
import { runAgent } from "./agent/agent.ts";
import type { Certificate } from "./certificate.ts";
import { type BootSettings, type Chassis, takeBootDevice } from "./chassis.ts";
import { bootFromNetwork } from "./network-boot.ts";
import type { Disk, MachineState, WrittenDisk } from "./rack-state.ts";

/** What a machine gets from the rack that it stands in. */
export interface RackServices {
  stepMs: number;
  agentCertificate: Certificate;
  bootUrl(): string | undefined;
  save(): void;
  announce(machine: string, type: string): Promise<void>;
}

export class Machine implements Chassis {
  readonly name: string;
  readonly mac: string;
  /** The type of every event so far. */
  readonly events: string[] = [];
  running: "agent" | "image" | undefined;
  /** What the disk held when it was booted, while `running` is `image`. */
  booted: WrittenDisk | undefined;
  /** `no-boot`: the ramdisk is loaded, and never calls back. */
  fault: "no-boot" | undefined;

  readonly #state: MachineState;
  readonly #rack: RackServices;
  #powered = new AbortController();

  constructor(name: string, mac: string, state: MachineState, rack: RackServices) {
    this.name = name;
    this.mac = mac;
    this.#state = state;
    this.#rack = rack;
  }

  get power(): Power {
    return this.#state.power;
  }

  get bootMode(): BootMode {
    return this.#state.boot.mode;
  }

  get disk(): Disk {
    return this.#state.disk;
  }

  async getPower(): Promise<Power> {
    return this.power;
  }

  async setPower(power: Power): Promise<void> {
    if (power !== this.power) {
      this.#change({ power });
      if (power === "on") this.boot();
      else this.halt();
    }
    await this.#emit(`power-${power}`);
  }

  async getBoot(): Promise<BootSettings> {
    return this.#state.boot;
  }

  async setBoot(changes: Partial<BootSettings>): Promise<void> {
    const modeBefore = this.bootMode;
    this.#change({ boot: { ...this.#state.boot, ...changes } });
    if (this.bootMode !== modeBefore) await this.#emit(`boot-mode:${this.bootMode}`);
    if (changes.device) await this.#emit(`boot-device:${changes.device}`);
  }

  /** Starts the firmware, which goes on in the background until `halt`. */
  boot(): void {
    const { device, after } = takeBootDevice(this.#state.boot);
    this.#change({ boot: after });
    this.#powered = new AbortController();
    const { signal } = this.#powered;
    this.#runFirmware(device, signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
  }

  /** Ends whatever runs, and leaves the saved state alone. */
  halt(): void {
    this.#powered.abort();
    this.running = undefined;
    this.booted = undefined;
  }

  async #runFirmware(device: BootSettings["device"], signal: AbortSignal): Promise<void> {
    const pace = () => sleep(this.#rack.stepMs, undefined, { signal });
    const emit = async (type: string) => {
      signal.throwIfAborted();
      await this.#emit(type);
      signal.throwIfAborted();
    };
    await pace();
    if (device === "bios") return;

    // The firmware's own order is the disk, then the network.
    if (device === "pxe" || (device === "none" && this.disk.state !== "written")) {
      const { mac } = this;
      const { bootUrl, agentCertificate: certificate } = this.#rack;
      const onScript = () => emit("boot-script");
      const kernelArguments = await bootFromNetwork({ mac, bootUrl, onScript, signal });
      await pace();
      if (kernelArguments) {
        if (this.fault === "no-boot") return;
        this.running = "agent";
        const setDisk = (disk: Disk) => {
          signal.throwIfAborted();
          this.#change({ disk });
        };
        return runAgent({ mac, kernelArguments, certificate, signal, pace, emit, setDisk });
      }
    }

    if (this.disk.state !== "written") return;
    this.running = "image";
    this.booted = this.disk;
    await emit("boot-disk");
  }

  #change(changes: Partial<MachineState>): void {
    Object.assign(this.#state, changes);
    this.#rack.save();
  }

  #emit(type: string): Promise<void> {
    this.events.push(type);
    return this.#rack.announce(this.name, type);
  }
}
