/** Setting a boot override, which is where Redfish services disagree most. */
import type { BootDevice, BootMode } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../../handler.ts";
import type { BootOverride } from "../driver.ts";
import type { RedfishClient } from "./client.ts";
import { Rejection } from "./rejection.ts";
import { type System, system } from "./resources.ts";

/** In order of preference. Most Supermicros call the CD `UsbCd`. */
export const TARGETS: Record<BootDevice, string[]> = {
  pxe: ["Pxe"],
  disk: ["Hdd"],
  cdrom: ["Cd", "UsbCd"],
  bios: ["BiosSetup"],
  safe: [],
  uefihttp: ["UefiHttp"],
};
export const MODES: Record<BootMode, string> = { bios: "Legacy", uefi: "UEFI" };

export interface Resource {
  path: string;
  document: System;
  etag: string | undefined;
}

type Boot = NonNullable<System["Boot"]>;

export function targetFor(device: BootDevice, boot: Boot | undefined): string | undefined {
  const allowed = boot?.["BootSourceOverrideTarget@Redfish.AllowableValues"];
  return TARGETS[device].find((target) => !allowed?.length || allowed.includes(target));
}

export class BootOverrideWriter {
  readonly #client: RedfishClient;
  readonly #signal: AbortSignal;

  constructor(client: RedfishClient, signal: AbortSignal) {
    this.#client = client;
    this.#signal = signal;
  }

  async set(
    current: Resource,
    { device, persistent, bootMode }: BootOverride,
  ): Promise<{ persistent: boolean }> {
    const { Boot: boot } = current.document;
    const target = targetFor(device, boot);
    if (!target) {
      const message = `The BMC at ${this.#client.origin} cannot boot from ${device}. Check the node's supported boot devices.`;
      throw new CommandFailure("refused", message);
    }
    // A BMC that shows no mode has no way to set one.
    const mode = boot?.BootSourceOverrideMode && bootMode ? MODES[bootMode] : boot?.BootSourceOverrideMode;
    const offered =
      boot?.["BootSourceOverrideEnabled@Redfish.AllowableValues"]?.includes("Continuous") ?? true;
    let firstRefusal: Rejection | undefined;
    for (const enabled of persistent && offered ? ["Continuous", "Once"] : ["Once"]) {
      const wanted = {
        BootSourceOverrideTarget: target,
        BootSourceOverrideEnabled: enabled,
        BootSourceOverrideMode: mode,
      };
      for await (const resource of this.#writablePlaces(current)) {
        for (const fields of spellings(wanted, resource.document.Boot)) {
          try {
            await this.#patch(resource, fields);
          } catch (error) {
            if (!(error instanceof Rejection && [400, 405, 422, 501].includes(error.status))) throw error;
            firstRefusal ??= error;
            continue;
          }
          const after = await this.#keepMode(resource.path, wanted);
          return { persistent: enabled === "Continuous" && after?.BootSourceOverrideEnabled !== "Once" };
        }
      }
    }
    throw firstRefusal;
  }

  /** Nokia takes boot fields only at the settings resource; other vendors have one without them. */
  async *#writablePlaces(current: Resource): AsyncGenerator<Resource> {
    yield current;
    const path = current.document["@Redfish.Settings"]?.SettingsObject["@odata.id"];
    if (!path) return;
    const settings = await this.#read(path).catch((error) => {
      if (!(error instanceof Rejection)) throw error;
    });
    if (settings?.document.Boot) yield settings;
  }

  /** On some BMCs, setting the device flips the mode. */
  async #keepMode(path: string, { BootSourceOverrideMode: mode }: Boot): Promise<Boot | undefined> {
    const after = await this.#read(path);
    const actual = after.document.Boot?.BootSourceOverrideMode;
    if (mode && actual && actual !== mode) await this.#patch(after, { BootSourceOverrideMode: mode });
    return after.document.Boot;
  }

  /** The second round is for a tag that went stale between the read and the write. */
  async #patch(resource: Resource, Boot: Boot, lastRound = false): Promise<void> {
    const { path } = resource;
    const tag = [resource.etag, resource.document["@odata.etag"]].find(
      (each) => each && !/^(W\/)?""$/.test(each),
    );
    let refusal: Rejection | undefined;
    for (const each of new Set([tag, tag?.replace(/^W\//, ""), undefined])) {
      try {
        const headers = each ? { "If-Match": each } : undefined;
        await this.#client.send({ method: "PATCH", path, body: { Boot }, headers, signal: this.#signal });
        return;
      } catch (error) {
        if (!(error instanceof Rejection && isAboutTheTag(error))) throw error;
        refusal ??= error;
      }
    }
    if (lastRound) throw refusal;
    await this.#patch(await this.#read(path), Boot, true);
  }

  async #read(path: string): Promise<Resource> {
    return { path, ...(await this.#client.get(path, system, this.#signal)) };
  }
}

/** Supermicro and others want all three fields every time; the rest may refuse one that is unchanged. */
function spellings(wanted: Boot, current: Boot | undefined): Boot[] {
  const changed = { ...wanted };
  for (const field of ["BootSourceOverrideEnabled", "BootSourceOverrideMode"] as const) {
    if (changed[field] === current?.[field]) changed[field] = undefined;
  }
  return JSON.stringify(changed) === JSON.stringify(wanted) ? [wanted] : [wanted, changed];
}

function isAboutTheTag({ status, detail }: Rejection): boolean {
  return status === 412 || status === 428 || /if-match|\betag|precondition/i.test(detail);
}
