/** The commands that only Redfish has. */
import type { Bmc, CommandArgs, redfishCommands } from "../../../src/bridges/protocol/commands.ts";
import type { Checkpoint, Handlers, Run } from "../../handler.ts";
import type { BmcImages } from "../images.ts";
import { type PowerSwitch, setPower } from "../power.ts";
import { biosOutstanding, isBiosStaged, readBios, resetBios, stageBios } from "./bios.ts";
import { bootModeOf, forgetHttpBootUri, requestBootMode, setBootOverride } from "./boot-override.ts";
import { setClock } from "./clock.ts";
import { awaitFirmware, readFirmware, updateFirmware } from "./firmware.ts";
import { readIndicators, setIndicator } from "./indicators.ts";
import { readInventory } from "./inventory.ts";
import type { RedfishMachine } from "./machine.ts";
import { readSecureBoot, requestSecureBoot, resetSecureBootKeys } from "./secure-boot.ts";
import { readStorage } from "./storage.ts";
import { readSubscriptions, subscribe, unsubscribe } from "./subscriptions.ts";
import { followTask } from "./tasks.ts";
import { ejectMedia, hasMedia, insertMedia, readMedia } from "./virtual-media.ts";
import { createVolume, deleteVolume } from "./volumes.ts";
import { type Job, watch } from "./watch.ts";

const POWER_TIMEOUT_SECONDS = 120;

export type RedfishCommandName = keyof typeof redfishCommands;
type Operation<Result> = (machine: RedfishMachine) => Promise<Result>;

export interface RedfishParts {
  ask<Result>(bmc: Bmc, run: Run, operation: Operation<Result>): Promise<Result>;
  /** Runs a change when the machine's earlier ones are over. */
  exclusively<Result>(bmc: Bmc, run: Run, change: () => Promise<Result>): Promise<Result>;
  powerSwitch(bmc: Bmc, run: Run): PowerSwitch;
  /** A boot device that the bridge would set again at the next power-on no longer stands. */
  dropStandingOverride(bmc: Bmc, run: Run): Promise<void>;
  images: BmcImages;
}

export function redfishHandlers(parts: RedfishParts): Handlers<RedfishCommandName> {
  const { ask, exclusively, images } = parts;
  const jobOf = (bmc: Bmc, run: Run): Job => ({ run, ask: (operation) => ask(bmc, run, operation) });
  const change = (bmc: Bmc, run: Run, operation: Operation<unknown>) =>
    exclusively(bmc, run, () => ask(bmc, run, operation)).then(() => ({}));
  const power = (bmc: Bmc, run: Run, target: CommandArgs<"power.set">["target"]) =>
    setPower(parts.powerSwitch(bmc, run), { target, timeoutSeconds: POWER_TIMEOUT_SECONDS }, run);

  /** For a setting that some firmware takes at once, and other firmware only as it starts. */
  const settle = (
    { bmc, keepPower, timeoutSeconds }: Omit<CommandArgs<"boot-mode.set">, "mode">,
    run: Run,
    setting: { name: string; holds: Operation<boolean>; request: Operation<void> },
  ) =>
    exclusively(bmc, run, async () => {
      let wasOn = run.resumed?.wasOn;
      if (wasOn === undefined) {
        if (await ask(bmc, run, setting.holds)) return {};
        await ask(bmc, run, setting.request);
        if (await ask(bmc, run, setting.holds)) return {};
        wasOn = (await parts.powerSwitch(bmc, run).powerState()).endsWith("on");
        await run.checkpoint({ wasOn });
      }
      const noted = { wasOn };
      const restart = {
        ...run,
        checkpoint: (progress: Checkpoint) => run.checkpoint({ ...noted, ...progress }),
      };
      await power(bmc, restart, keepPower ? "reset" : "reboot");
      try {
        await watch(jobOf(bmc, run), timeoutSeconds, async (machine) =>
          (await setting.holds(machine)) ? undefined : `${setting.name} has not changed`,
        );
      } finally {
        if (!wasOn && !keepPower && !run.signal.aborted) await power(bmc, run, "off");
      }
      return {};
    });

  return {
    "boot-mode.set": (args, run) =>
      settle(args, run, {
        name: "the boot mode",
        holds: async (machine) => bootModeOf((await machine.system()).document) === args.mode,
        request: (machine) => requestBootMode(machine, args.mode),
      }),
    "secure-boot.set": (args, run) =>
      settle(args, run, {
        name: "secure boot",
        holds: async (machine) => (await readSecureBoot(machine)) === args.enabled,
        request: (machine) => requestSecureBoot(machine, args.enabled),
      }),
    "secure-boot.reset-keys": ({ bmc, to }, run) =>
      change(bmc, run, (machine) => resetSecureBootKeys(machine, to)),
    "http-boot.set": ({ bmc, url }, run) =>
      change(bmc, run, async (machine) => {
        if (url === null) return forgetHttpBootUri(machine);
        await setBootOverride(machine, { device: "uefihttp", persistent: false, bootMode: "uefi" }, url);
        await parts.dropStandingOverride(bmc, run);
      }),

    "media.get": async ({ bmc }, run) => ({ slots: await ask(bmc, run, readMedia) }),
    async "media.insert"({ bmc, type, ...source }, run) {
      const url = await images.offer(run, type, source);
      return change(bmc, run, (machine) => insertMedia(machine, type, url));
    },
    "media.eject": ({ bmc, types, powerOff }, run) =>
      exclusively(bmc, run, async () => {
        if (powerOff && (await ask(bmc, run, (machine) => hasMedia(machine, types))))
          await power(bmc, run, "off");
        await ask(bmc, run, (machine) => ejectMedia(machine, types));
        images.withdraw(run, types);
        return {};
      }),

    "bios.get": async ({ bmc }, run) => ({ settings: await ask(bmc, run, readBios) }),
    "bios.set": ({ bmc, attributes }, run) =>
      exclusively(bmc, run, () =>
        ask(bmc, run, async (machine) => {
          if (run.resumed?.sent && (await isBiosStaged(machine, attributes))) return { restart: true };
          await run.checkpoint({ sent: true });
          return stageBios(machine, attributes);
        }),
      ),
    "bios.reset": ({ bmc }, run) => exclusively(bmc, run, () => ask(bmc, run, resetBios)),
    async "bios.await"({ bmc, attributes, timeoutSeconds }, run) {
      await watch(jobOf(bmc, run), timeoutSeconds, (machine) => biosOutstanding(machine, attributes));
      return {};
    },

    "storage.get": async ({ bmc }, run) => ({ controllers: await ask(bmc, run, readStorage) }),
    "volume.create": (args, run) =>
      exclusively(args.bmc, run, () => createVolume(jobOf(args.bmc, run), args)),
    "volume.delete": (args, run) =>
      exclusively(args.bmc, run, () => deleteVolume(jobOf(args.bmc, run), args)),

    "firmware.get": async ({ bmc }, run) => ({ components: await ask(bmc, run, readFirmware) }),
    "firmware.update": (args, run) =>
      exclusively(args.bmc, run, () =>
        updateFirmware(jobOf(args.bmc, run), args, () => images.offer(run, "firmware", args)),
      ).finally(() => images.withdraw(run, ["firmware"])),
    "firmware.await": async (args, run) => ({ changed: await awaitFirmware(jobOf(args.bmc, run), args) }),
    "task.await": async ({ bmc, task, timeoutSeconds }, run) => ({
      confirmed: (await followTask(jobOf(bmc, run), task, { timeoutSeconds, untilStaged: false })) !== "lost",
    }),

    "indicators.get": async ({ bmc }, run) => ({ indicators: await ask(bmc, run, readIndicators) }),
    "indicator.set": (args, run) => change(args.bmc, run, (machine) => setIndicator(machine, args)),
    "clock.set": (args, run) => change(args.bmc, run, (machine) => setClock(machine, args)),

    "subscriptions.get": async ({ bmc, id }, run) => ({
      document: await ask(bmc, run, (machine) => readSubscriptions(machine, id)),
    }),
    "subscription.create": async (args, run) => ({
      id: await ask(args.bmc, run, (machine) => subscribe(machine, args, run)),
    }),
    "subscription.delete": async ({ bmc, id }, run) => ({
      found: await ask(bmc, run, (machine) => unsubscribe(machine, id)),
    }),

    "inventory.get": ({ bmc }, run) => ask(bmc, run, readInventory),
  };
}
