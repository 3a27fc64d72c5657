/** A machine in memory: its firmware picks a boot device, and it runs the simulated agent or an image. */
import { setTimeout as sleep } from "node:timers/promises";
import type { BootMode, Power } from "../../src/bridges/protocol/commands.ts";
import { runAgent } from "./agent/agent.ts";
import type { AgentMemory } from "./agent/memory.ts";
import type { Certificate } from "./certificate.ts";
import { type BootSettings, type Chassis, takeBootDevice } from "./chassis.ts";
import { bootFromMedium } from "./medium-boot.ts";
import { bootFromNetwork, type Loaded } from "./network-boot.ts";
import type { Disk, Hardware, MachineState, Stage, WrittenDisk } from "./rack-state.ts";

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
  /** `no-boot`: the ramdisk is loaded, and never calls back. `read-only-disk`: erasing and writing fail. */
  fault: "no-boot" | "read-only-disk" | undefined;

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

  get hardware(): Hardware {
    return this.#state;
  }

  /** What the agent knows, while `running` is `agent`. */
  get agent(): AgentMemory | undefined {
    return this.#state.stage?.name === "agent" ? this.#state.stage.memory : undefined;
  }

  get running(): "agent" | "image" | "diskless" | undefined {
    const name = this.#state.stage?.name;
    return name === "firmware" ? undefined : name;
  }

  /** The disk that was booted, while `running` is `image`. */
  get booted(): WrittenDisk | undefined {
    return this.running === "image" && this.disk.state === "written" ? this.disk : undefined;
  }

  /** What was booted, while `running` is `diskless`. */
  get loaded(): Loaded | undefined {
    return this.#state.stage?.name === "diskless" ? this.#state.stage.loaded : undefined;
  }

  async getPower(): Promise<Power> {
    return this.power;
  }

  async setPower(power: Power): Promise<void> {
    if (power === "off") {
      this.halt();
      this.#change({ power, stage: undefined });
    } else if (this.power === "off") {
      this.#start();
    }
    await this.#emit(`power-${power}`);
  }

  /** From within, as after a crash or a firmware flash: the BMC sees nothing. */
  async restart(): Promise<void> {
    this.halt();
    this.#start();
    await this.#emit("restart");
  }

  #start(): void {
    const { device, after } = takeBootDevice(this.#state.boot);
    this.#change({ power: "on", boot: after, stage: { name: "firmware", device } });
    this.carryOn();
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

  /** Goes on from the saved stage, in the background until `halt`. */
  carryOn(): void {
    const { stage } = this.#state;
    if (!stage) return;
    this.#powered = new AbortController();
    const { signal } = this.#powered;
    this.#run(stage, signal).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
  }

  /** Ends whatever runs, and leaves the saved state alone. */
  halt(): void {
    this.#powered.abort();
  }

  async #run(stage: Stage, signal: AbortSignal): Promise<void> {
    const pace = () => sleep(this.#rack.stepMs, undefined, { signal });
    const emit = async (type: string) => {
      signal.throwIfAborted();
      await this.#emit(type);
      signal.throwIfAborted();
    };
    const change = (changes: Partial<MachineState>) => {
      signal.throwIfAborted();
      this.#change(changes);
    };
    const { mac } = this;
    const { agentCertificate: certificate } = this.#rack;
    const startAgent = (memory: AgentMemory) =>
      runAgent({
        mac,
        bootMode: this.bootMode,
        memory,
        certificate,
        signal,
        pace,
        emit,
        hardware: this.#state,
        change: (changes) => {
          if (changes.disk && this.fault === "read-only-disk")
            throw new Error("Input/output error: the disk is read-only");
          change(changes);
        },
        restart: () => this.restart().then(() => signal.throwIfAborted()),
        remember: (changes) => change({ stage: { name: "agent", memory: Object.assign(memory, changes) } }),
      });

    if (stage.name === "image" || stage.name === "diskless") return;
    if (stage.name === "agent") return startAgent(stage.memory);
    await pace();
    if (stage.device === "bios") return;

    const loaded = await this.#load(stage.device, signal, emit);
    if (loaded !== undefined) await pace();
    if (loaded) {
      if (this.fault === "no-boot") return;
      const { kernelArguments, networkData } = loaded;
      if (!kernelArguments.some((word) => word.startsWith("ipa-api-url="))) {
        change({ stage: { name: "diskless", loaded } });
        return emit("boot-diskless");
      }
      const memory = { kernelArguments, networkData, commands: [] };
      change({ stage: { name: "agent", memory } });
      return startAgent(memory);
    }

    if (this.disk.state !== "written") return;
    change({ stage: { name: "image" } });
    await emit("boot-disk");
  }

  /** Undefined if the firmware goes straight to the disk. Its own order is the disk, then the network. */
  async #load(device: BootSettings["device"], signal: AbortSignal, emit: (type: string) => Promise<void>) {
    const { boot, bmc } = this.#state;
    const { bootUrl } = this.#rack;
    const url = device === "cdrom" ? boot.cdImage : device === "uefihttp" ? boot.httpBootUri : undefined;
    if (url) return bootFromMedium({ url, diskUrl: bmc.usbImage, mode: boot.mode, bootUrl, signal });
    if (device !== "pxe" && (device !== "none" || this.disk.state === "written")) return undefined;
    return bootFromNetwork({ mac: this.mac, bootUrl, onScript: () => emit("boot-script"), signal });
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
