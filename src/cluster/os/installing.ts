/** What creating and modifying an instance need of its OS. */
import type { JsonObject } from "../../json.ts";
import { importingDisks } from "../backups/importing.ts";
import { compressionOf } from "../backups/transfers.ts";
import { wrongInput, wrongState } from "../conventions/errors.ts";
import type { CreateParams } from "../instances/create-params.ts";
import type { Instance } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";
import { checkOs } from "./checking.ts";
import { changedParameters, type OsChanges, resealed, withOsParameters } from "./parameters.ts";
import { installingOs } from "./steps.ts";

export const publicOsParameters = (given: JsonObject): Instance["osparams"] => changedParameters({}, given);

/** What fills a new instance's disks, and the instance with its private parameters. */
export async function planInstallation(
  context: PlanContext,
  draft: Instance,
  params: CreateParams,
): Promise<{ instance: Instance; steps: PlannedStep[] }> {
  const isImport = params.mode !== "create";
  const compression = compressionOf(params.compress);
  if (!isImport && !draft.os && !draft.osparams["os-image"])
    throw wrongInput("No guest OS or OS image specified");
  if (!isImport && context.cluster.params.blacklisted_os.includes(draft.os))
    throw wrongState(`Guest OS '${draft.os}' is not allowed for installation`);
  const instance = { ...draft, sealed: await resealed(context, draft, params.osparams_private) };
  const choice = await checkOs(context, instance, params);
  if (isImport) return { instance, steps: await importingDisks(context, instance, params, compression) };
  const installs = instance.disks.length > 0 && !params.no_install;
  return { instance, steps: installs ? await installingOs(context, instance, choice, false) : [] };
}

/** As in Ganeti, only a change of parameters is checked, and with `force` against the OS that it had. */
export async function withOsChanges(
  context: PlanContext,
  instance: Instance,
  params: OsChanges & { os_name?: string | undefined; force: boolean; force_variant: boolean },
): Promise<Instance> {
  const { os_name: os = instance.os, force, force_variant } = params;
  const changed = await withOsParameters(context, instance, params);
  if (Object.keys({ ...params.osparams, ...params.osparams_private }).length > 0)
    await checkOs(context, force ? changed : { ...changed, os }, { force_variant });
  return { ...changed, os };
}
