/** The versions of a machine's firmware, and updates to it. */
import { createHash } from "node:crypto";
import * as v from "valibot";
import type { CommandArgs, ReportedFirmware, Staged } from "../../../src/bridges/protocol/commands.ts";
import { CommandFailure } from "../../handler.ts";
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

type Update = CommandArgs<"firmware.update">;

/** `stage` checks the image, and gives the URL from which the BMC is to fetch it. */
export async function updateFirmware(
  job: Job,
  update: Update,
  stage: () => Promise<string>,
): Promise<Staged> {
  const { component, settleSeconds, timeoutSeconds } = update;
  const secrets = secretsIn(update.url);
  const versions = async (machine: RedfishMachine) => {
    const all = (await readFirmware(machine)).filter(
      (each) => each.component === (component ?? each.component),
    );
    return createHash("sha256").update(JSON.stringify(all)).digest("hex");
  };
  const before = job.run.resumed?.versionsBefore ?? (await job.ask(versions));
  let task = startedTask(job);
  if (task === undefined) {
    const url = await stage();
    const call = { ...(await job.ask((machine) => simpleUpdate(machine, url))), secrets };
    const tookEffect = job.run.resumed !== undefined && (await job.ask(versions)) !== before;
    task = await startTask(job, { call, notes: { versionsBefore: before }, tookEffect });
  }
  const end = task
    ? await followTask(job, task, { timeoutSeconds, untilStaged: true, secrets })
    : "completed";
  if (task && end === "staged") return { restart: true, task };

  // A BMC restarts into its new version some time after the task. Flashing the same version changes nothing.
  const settled = performance.now() + settleSeconds * 1000;
  let changed = false;
  await watch(job, timeoutSeconds + settleSeconds, async (machine) => {
    changed = (await versions(machine)) !== before;
    return changed || performance.now() >= settled ? undefined : "the new version does not show";
  });
  if (end === "lost" && !changed && component === "bmc") {
    const message =
      "The BMC lost the update's task, and still has its old version. Check the image and the BMC's log.";
    throw new CommandFailure("failed", message);
  }
  return { restart: component !== "bmc" };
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
