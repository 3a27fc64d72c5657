/** Whether an instance's nodes have its OS, and whether the OS takes its parameters. */
import { sql } from "drizzle-orm";
import { builtInDefinition, choiceProblem, type OsChoice, splitOsName } from "../../bridges/protocol/os.ts";
import type { JsonObject } from "../../json.ts";
import { execFailed } from "../conventions/errors.ts";
import { lineTo } from "../hosts/calling.ts";
import { hosts } from "../hosts/store.ts";
import type { Instance } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { checkCloudChoice, cloudVariants, isCloudImage } from "./cloud-image.ts";
import { choiceOf } from "./parameters.ts";

/** False if there is no OS, or if the node is known to have it built in. */
export async function hasScripts({ db }: PlanContext, os: string, node: string): Promise<boolean> {
  if (os === "") return false;
  return db.get({
    statement: sql`select 1 from ${hosts.table}, json_each(facts, '$.oses') as os
      where node = ${node} and os.value ->> 'name' = ${splitOsName(os).name} and os.value ->> 'path' is null`,
    decode: (rows) => rows.length === 0,
  });
}

async function checkOn(context: PlanContext, node: string, choice: OsChoice, forceVariant: boolean) {
  const builtIn =
    !(await hasScripts(context, choice.os, node)) && builtInDefinition(splitOsName(choice.os).name);
  const problem = builtIn
    ? choiceProblem(builtIn, choice, forceVariant)
    : (await context.ask(node, "os.verify", { ...choice, forceVariant })).problem;
  if (!problem) return;
  const { name } = (await lineTo(context, node)).node;
  throw execFailed(`OS Parameters validation failed on node ${name}: ${problem}`);
}

/** Gives the instance's OS, with all the parameters in force. */
export async function checkOs(
  context: PlanContext,
  instance: Instance,
  params: { force_variant: boolean; osparams_secret?: JsonObject | undefined },
): Promise<OsChoice> {
  const { os, primary_node, secondary_node } = instance;
  const choice = await choiceOf(context, instance, params.osparams_secret);
  if (!os) return choice;
  if (isCloudImage(os)) checkCloudChoice(choice, Object.keys(params.osparams_secret ?? {}));
  const isOwnVariant = isCloudImage(os) && cloudVariants(context.cluster).includes(splitOsName(os).variant);
  const forceVariant = params.force_variant || isOwnVariant;
  await checkOn(context, primary_node, choice, forceVariant);
  if (secondary_node && !(await lineTo(context, secondary_node)).node.offline)
    await checkOn(context, secondary_node, choice, forceVariant);
  return choice;
}
