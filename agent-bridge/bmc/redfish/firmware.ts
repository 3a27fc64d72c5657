/** The versions of a machine's firmware, and updates to it. */
import { createHash } from "node:crypto";
import * as v from "valibot";
import type { CommandArgs, ReportedFirmware } from "../../../src/bridges/protocol/commands.ts";
import { stillStarting } from "./boot-progress.ts";
import type { RedfishMachine } from "./machine.ts";
import { isRejection } from "./rejection.ts";
import { lenient, part, text, texts } from "./resources.ts";
import { idOf } from "./storage.ts";
import { followTask, startedTask, startTask } from "./tasks.ts";
import { secretsIn } from "./url-secrets.ts";
import { type Job, watch } from "./watch.ts";

const adapter = v.object({
  Id: text,
  Manufacturer: text,
  Model: text,
  SerialNumber: text,
  Controllers: lenient(v.array(v.object({ FirmwarePackageVersion: text }))),
});

const updateService = v.object({
  Actions: part({
    "#UpdateService.SimpleUpdate": part({ target: text, "TransferProtocol@Redfish.AllowableValues": texts }),
  }),
});

export async function readFirmware(machine: RedfishMachine): Promise<ReportedFirmware[]> {
  const found = new Map<string, ReportedFirmware>();
  const add = (
    component: string,
    version: string | undefined,
    identity: Partial<v.InferOutput<typeof adapter>>,
  ) => {
    const { Manufacturer: vendor = null, Model: model = null, SerialNumber: serial = null } = identity;
    if (version) found.set(component, { component, version, vendor, model, serial });
  };
  add("bios", (await machine.system()).document.BiosVersion, {});
  const bmc = (await machine.managers())[0]?.document;
  add("bmc", bmc?.FirmwareVersion, { Model: bmc?.Model });
  for (const { document } of await machine.chassis()) {
    // iLO answers 400 for its cards while the machine is off.
    const cards = await machine.members(document.NetworkAdapters, adapter).catch((error) => {
      if (!isRejection(error, 400, 403)) throw error;
      return [];
    });
    for (const card of cards) {
      const version = card.document.Controllers?.find(
        (each) => each.FirmwarePackageVersion,
      )?.FirmwarePackageVersion;
      add(`nic:${card.document.SerialNumber || idOf(card)}`, version, card.document);
    }
  }
  return [...found.values()];
}

/** `stage` checks the image, and gives the URL from which the BMC is to fetch it. */
export async function updateFirmware(
  job: Job,
  update: CommandArgs<"firmware.update">,
  stage: () => Promise<string>,
) {
  let task = startedTask(job);
  if (task === undefined) {
    const url = await stage();
    const call = { ...(await job.ask((machine) => simpleUpdate(machine, url))), secrets: secretsIn(url) };
    const versions = createHash("sha256")
      .update(JSON.stringify(await job.ask(readFirmware)))
      .digest("hex");
    const versionsBefore = job.run.resumed?.versionsBefore ?? versions;
    task = await startTask(job, { call, notes: { versionsBefore }, tookEffect: versions !== versionsBefore });
  }
  if (!task) return { confirmed: true };
  const end = await followTask(job, task, {
    timeoutSeconds: update.timeoutSeconds,
    untilStaged: true,
  });
  return { task: end === "staged" ? task : undefined, confirmed: end === "completed" };
}

/** A new version may show only some time after its task has ended, and flashing the same one changes nothing. */
export async function awaitFirmware(job: Job, wanted: CommandArgs<"firmware.await">): Promise<boolean> {
  const { component, previous, settleSeconds, timeoutSeconds } = wanted;
  const settled = performance.now() + settleSeconds * 1000;
  let changed = false;
  await watch(job, timeoutSeconds + settleSeconds, async (machine) => {
    const version = (await readFirmware(machine)).find((each) => each.component === component)?.version;
    changed = version !== undefined && version !== previous;
    if (changed) return undefined;
    return performance.now() < settled ? "the new version does not show" : stillStarting(machine);
  });
  return changed;
}

async function simpleUpdate(machine: RedfishMachine, url: string) {
  const service = await machine.follow((await machine.root()).UpdateService, updateService);
  const action = service?.document.Actions?.["#UpdateService.SimpleUpdate"];
  if (!action?.target) throw machine.lacks("firmware updates from a URL");
  const scheme = url.slice(0, url.indexOf(":")).toUpperCase();
  const listed = action["TransferProtocol@Redfish.AllowableValues"]?.includes(scheme);
  // A BMC with several systems would otherwise flash them all.
  const Targets = (await machine.systemPaths()).length > 1 ? [(await machine.system()).path] : undefined;
  const body = { ImageURI: url, TransferProtocol: listed ? scheme : undefined, Targets };
  return { method: "POST" as const, path: action.target, body };
}
