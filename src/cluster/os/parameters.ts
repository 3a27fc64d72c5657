/** OS parameters. Answers show the public ones, the private ones are stored sealed, and the secret ones last one job. */
import { OS_PARAMETER_NAME, type OsChoice, splitOsName } from "../../bridges/protocol/os.ts";
import type { Context } from "../../context.ts";
import type { JsonObject } from "../../json.ts";
import { sealedColumn } from "../../secrets/sealed-column.ts";
import { open, seal } from "../../secrets/sealing.ts";
import { clusterPrivateParameters } from "../config/private-parameters.ts";
import { wrongInput } from "../conventions/errors.ts";
import { type Instance, instances } from "../instances/store.ts";
import type { JobContext } from "../jobs/opcode.ts";
import { osParameters } from "../parameters/filled.ts";
import { shown } from "../parameters/typing.ts";

const LABEL = "osparams";
/** Linux allows one variable of the environment no more. */
const MOST_BYTES = 120 * 1024;

type Texts = Record<string, string>;

export const instanceSecrets = sealedColumn(instances, "sealed", LABEL);

/** The parameters after a change, in which "default" takes one away. Scripts get them as text. */
export function changedParameters(current: Texts, given: JsonObject = {}): Texts {
  const unfit = Object.keys(given).find((name) => !OS_PARAMETER_NAME.test(name));
  if (unfit !== undefined) throw wrongInput(`Invalid name of an OS parameter: '${unfit}'`);
  const kept = Object.entries({ ...current, ...given })
    .filter(([, value]) => value !== null && value !== "default")
    .map(([name, value]) => [name, shown(value)]);
  if (new TextEncoder().encode(kept.flat().join("")).length > MOST_BYTES)
    throw wrongInput(`OS parameters may have at most ${MOST_BYTES} bytes`);
  return Object.fromEntries(kept);
}

export const privateParameters = async (
  { env }: Context,
  { uuid, sealed }: Pick<Instance, "uuid" | "sealed">,
): Promise<Texts> => (sealed === null ? {} : JSON.parse(await open(env, `${uuid}/${LABEL}`, sealed)));

/** The instance's `sealed`, after a change to its private parameters. */
export async function resealed(context: Context, instance: Instance, given: JsonObject = {}) {
  if (Object.keys(given).length === 0) return instance.sealed;
  const values = changedParameters(await privateParameters(context, instance), given);
  if (Object.keys(values).length === 0) return null;
  return seal(context.env, `${instance.uuid}/${LABEL}`, JSON.stringify(values));
}

export interface OsChanges {
  osparams?: JsonObject | undefined;
  osparams_private?: JsonObject | undefined;
}

export const withOsParameters = async (context: Context, instance: Instance, changes: OsChanges) => ({
  ...instance,
  osparams: changedParameters(instance.osparams, changes.osparams),
  sealed: await resealed(context, instance, changes.osparams_private),
});

/** The instance's OS, with all the parameters in force. Its own go before the cluster's. */
export async function choiceOf(
  context: JobContext,
  instance: Instance,
  secret: JsonObject = {},
): Promise<OsChoice> {
  const { cluster } = context;
  const { os, osparams } = instance;
  const byOs = new Map(Object.entries(await clusterPrivateParameters(context, cluster)));
  const inherited = { ...byOs.get(splitOsName(os).name), ...byOs.get(os) };
  const own = [await privateParameters(context, instance), changedParameters({}, secret)];
  const names = [osparams, ...own].flatMap(Object.keys);
  const repeated = names.filter((name, index) => names.indexOf(name) < index);
  if (repeated.length > 0)
    throw wrongInput(`Cannot assign multiple values to OS parameters: ${repeated.join(", ")}`);
  const parameters: Texts = Object.assign(
    { ...osParameters(cluster, instance), ...inherited, ...osparams },
    ...own,
  );
  if ([os, ...Object.values(parameters)].some((text) => text.includes("\0")))
    throw wrongInput("Neither an OS's name nor its parameters may hold a NUL character");
  return { os, parameters, hidden: [inherited, ...own].flatMap(Object.keys) };
}
