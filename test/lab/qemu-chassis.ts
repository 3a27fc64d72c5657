/** A QEMU machine. It is a process only while it is on, and power-off is a kill, as abrupt as a real one. */
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, truncateSync, writeFileSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type BootSettings, type Chassis, takeBootDevice } from "../../agent-bridge/simulator/chassis.ts";
import type { Power } from "../../src/bridges/protocol/commands.ts";
import { spawnLogged } from "./daemon.ts";
import type { Layout } from "./layout.ts";
import type { MachineSpec } from "./machines.ts";

const UEFI_CODE = "/usr/share/OVMF/OVMF_CODE_4M.fd";
const UEFI_VARIABLES = "/usr/share/OVMF/OVMF_VARS_4M.fd";

/** QEMU's options are separated by commas, and a comma in a value is doubled. */
const quoted = (path: string) => path.replaceAll(",", ",,");

export class QemuChassis implements Chassis {
  readonly #spec: MachineSpec;
  readonly #layout: Layout;
  readonly #variables: string;
  readonly #serialPort: number;
  readonly #cd: string;
  #boot: BootSettings;
  #qemu: ChildProcess | undefined;

  /** The machine's tap device has the machine's name. */
  constructor(spec: MachineSpec, diskBytes: number, serialPort: number, layout: Layout) {
    this.#serialPort = serialPort;
    this.#cd = join(layout.run, `${spec.name}.iso`);
    this.#spec = spec;
    this.#layout = layout;
    this.#variables = join(layout.run, `${spec.name}.nvram`);
    this.#boot = { device: "none", override: "disabled", mode: spec.bootMode };
    copyFileSync(UEFI_VARIABLES, this.#variables);
    writeFileSync(layout.serial(spec.name), "");
    for (const disk of spec.disks.map(layout.disk)) {
      writeFileSync(disk, "");
      truncateSync(disk, diskBytes);
    }
  }

  async getPower(): Promise<Power> {
    return this.#qemu ? "on" : "off";
  }

  async setPower(power: Power): Promise<void> {
    if (power === "off" && this.#qemu) {
      this.#qemu.kill("SIGKILL");
      await once(this.#qemu, "exit");
    } else if (power === "on" && !this.#qemu) {
      const { device, after } = takeBootDevice(this.#boot);
      this.#boot = after;
      this.#qemu = spawnLogged(this.#command(device), this.#layout.log(`${this.#spec.name}.qemu`));
      this.#qemu.on("exit", () => {
        this.#qemu = undefined;
      });
    }
  }

  async getBoot(): Promise<BootSettings> {
    return this.#boot;
  }

  async setBoot(changes: Partial<BootSettings>): Promise<void> {
    if (changes.cdImage) await this.#insert(changes.cdImage);
    this.#boot = { ...this.#boot, ...changes };
  }

  /** The drive holds the image from the next power-on. */
  async #insert(url: string): Promise<void> {
    const { ok, status, body } = await fetch(url);
    if (!ok || !body) throw new Error(`The image's server answered ${status}.`);
    // A running machine keeps the file that it opened.
    await rm(this.#cd, { force: true });
    await writeFile(this.#cd, body);
  }

  #command(device: BootSettings["device"]): string[] {
    const { name, mac, disks, ipxeRom } = this.#spec;
    const uefi = this.#boot.mode === "uefi";
    // SeaBIOS has no network stack of its own.
    const rom = ipxeRom || !uefi ? "" : ",romfile=";
    const firmware = [
      ...["-drive", `if=pflash,format=raw,readonly=on,file=${UEFI_CODE}`],
      ...["-drive", `if=pflash,format=raw,file=${quoted(this.#variables)}`],
    ];
    const cd = [
      ...["-drive", `if=none,id=cd,format=raw,media=cdrom,file=${quoted(this.#cd)}`],
      ...["-device", `ide-cd,drive=cd${device === "cdrom" ? ",bootindex=0" : ""}`],
    ];
    const log = `logappend=on,logfile=${quoted(this.#layout.serial(name))}`;
    return [
      ..."qemu-system-x86_64 -accel tcg -machine q35 -m 1024 -nodefaults -display none".split(" "),
      ...(uefi ? firmware : []),
      ...["-chardev", `socket,id=serial,host=127.0.0.1,port=${this.#serialPort},${log}`],
      ...(this.#boot.cdImage ? cd : []),
      ...["-serial", "chardev:serial", "-device", "virtio-rng-pci"],
      ...["-netdev", `tap,id=net,ifname=${name},script=no,downscript=no`],
      ...[
        "-device",
        `virtio-net-pci,netdev=net,mac=${mac},bootindex=${device === "pxe" ? 0 : disks.length + 1}${rom}`,
      ],
      ...disks.flatMap((serial, index) => [
        ...[
          "-drive",
          `if=none,id=${serial},format=raw,cache=unsafe,file=${quoted(this.#layout.disk(serial))}`,
        ],
        ...["-device", `virtio-blk-pci,drive=${serial},serial=${serial},bootindex=${index + 1}`],
      ]),
    ];
  }
}
