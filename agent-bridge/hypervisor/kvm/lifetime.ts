/** How a QEMU begins and ends. */
import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import type { Guest, Runtime } from "../../../src/bridges/protocol/guests.ts";
import { CommandFailure } from "../../handler.ts";
import { buildIso } from "../../images/iso9660.ts";
import type { HostBasics } from "../host.ts";
import { commandLine } from "./command-line.ts";
import { FILES, QemuProcess } from "./process.ts";
import { findResources, parametersOf } from "./resources.ts";
import { plugTap, unplugTap } from "./taps.ts";

const START_MS = 120_000;
/** A guest that is still booting misses the power button. */
const PRESS_EVERY_MS = 5000;

export interface Launch {
  runtime: Runtime;
  seed: Guest["seed"];
  isIncoming?: boolean;
}

export const guestsFolder = ({ directory }: HostBasics) => join(directory, "kvm");

export async function spawnGuest(
  host: HostBasics,
  { runtime, seed, isIncoming }: Launch,
): Promise<QemuProcess> {
  const parameters = parametersOf(runtime.guest);
  const args = commandLine(runtime, parameters, await findResources(host, runtime));
  if (isIncoming) args.push("-incoming", "defer");
  // A host may have the device, and yet no working KVM.
  else if (runtime.accelerator === "kvm" && !parameters.kvm_flag) args.push("-accel", "tcg");
  const directory = join(guestsFolder(host), runtime.guest.uuid);
  await rm(directory, { recursive: true, force: true });
  await mkdir(directory, { recursive: true, mode: 0o700 });
  if ("seed" in runtime.places)
    await writeFile(
      join(directory, FILES.seed),
      buildIso("cidata", { "meta-data": "", "user-data": "", ...seed }),
    );
  const record = { runtime, seed, since: Date.now(), isReady: false };
  return QemuProcess.spawn(directory, record, host.config.qemu, args);
}

/** Waits for its monitor, plugs in its NICs, and notes the machine that it has become. It stays paused. */
export async function makeReady(host: HostBasics, qemu: QemuProcess, signal: AbortSignal): Promise<void> {
  const answers = () => qemu.status().then(Boolean, () => qemu.isGone());
  if (!(await qemu.until(answers, START_MS, signal)) || qemu.isGone())
    throw new CommandFailure("failed", `QEMU did not start. ${await qemu.lastWords()}`);
  for (const nic of qemu.runtime.guest.nics) await plugTap(host, nic);
  const type = await qemu.execute("qom-get", { path: "/machine", property: "type" }, v.string());
  const { enabled } = await qemu.execute("query-kvm", {}, v.object({ enabled: v.boolean() }));
  const found = { machine: type.replace(/-machine$/, ""), accelerator: enabled ? "kvm" : "tcg" } as const;
  await qemu.save({ runtime: { ...qemu.runtime, ...found }, isReady: true });
}

/** Presses the power button, and waits until the guest is off or the time is up. */
export async function powerDown(
  qemu: QemuProcess,
  timeoutSeconds: number,
  signal: AbortSignal,
): Promise<void> {
  if (qemu.runtime.guest.hvparams.acpi === false) return;
  // A paused guest cannot answer.
  const isDone = async () => qemu.isGone() || (await qemu.status().catch(() => "")) !== "running";
  const deadline = performance.now() + timeoutSeconds * 1000;
  while (performance.now() < deadline && !(await isDone())) {
    await qemu.execute("system_powerdown").catch(() => {});
    await qemu.until(isDone, Math.min(PRESS_EVERY_MS, deadline - performance.now()), signal);
  }
}

/** Ends it at once, and leaves nothing of it. */
export async function destroy(host: HostBasics, qemu: QemuProcess): Promise<void> {
  await qemu.end();
  qemu.release();
  for (const nic of qemu.runtime.guest.nics) await unplugTap(host, nic);
  await rm(qemu.directory, { recursive: true, force: true });
}
