import type { JsonObject } from "../../json.ts";
import { notSupported, wrongInput, wrongState } from "../conventions/errors.ts";
import type { CreateParams } from "../instances/create-params.ts";
import type { Instance } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";

/** Scripts get them as text. */
export const publicOsParameters = (given: JsonObject): Instance["osparams"] =>
  Object.fromEntries(Object.entries(given).map(([name, value]) => [name, String(value)]));

/** What fills a new instance's disks, and the instance with its private parameters. */
export async function planInstallation(
  { cluster }: PlanContext,
  instance: Instance,
  params: CreateParams,
): Promise<{ instance: Instance; steps: PlannedStep[] }> {
  if (params.mode !== "create") throw notSupported("imports");
  if (!instance.os) throw wrongInput("No guest OS or OS image specified");
  if (cluster.params.blacklisted_os.includes(instance.os))
    throw wrongState(`Guest OS '${instance.os}' is not allowed for installation`);
  return { instance, steps: [] };
}
