/** Persistent boot devices that a BMC would only take for one boot, kept to be set again at each power-on. */
import { createHash } from "node:crypto";
import { mkdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { BOOT_DEVICES, type BootDevice } from "../../src/bridges/protocol/commands.ts";
import { replaceFile } from "../durable-file.ts";

export class StandingOverrides {
  readonly #directory: string;

  constructor(stateDirectory: string) {
    this.#directory = join(stateDirectory, "boot-devices");
  }

  async get(machine: string): Promise<BootDevice | undefined> {
    const device = await readFile(this.#path(machine), "utf8").catch(() => undefined);
    return v.is(v.picklist(BOOT_DEVICES), device) ? device : undefined;
  }

  async set(machine: string, device: BootDevice | undefined): Promise<void> {
    if (!device) return rm(this.#path(machine), { force: true });
    await mkdir(this.#directory, { recursive: true });
    await replaceFile(this.#path(machine), device);
  }

  #path(machine: string): string {
    return join(this.#directory, createHash("sha256").update(machine).digest("hex"));
  }
}
