/** The arguments of chosen steps may be secrets, so the work holds them sealed, and shows them masked. */
import type * as v from "valibot";
import type { Env } from "../../env.ts";
import { parseInput } from "../../http/body.ts";
import { isJsonObject, type JsonObject, parseJson } from "../../json.ts";
import { open, seal } from "../../secrets/sealing.ts";
import { currentStep } from "../../work/plan.ts";
import { MASK, mask } from "../conventions/masking.ts";
import type { Node } from "../nodes/store.ts";
import type { ChosenStep } from "./chosen-steps.ts";

interface Holder {
  env: Env;
  node: Node;
}

const owner = (node: Node) => `${node.uuid}/work`;

export const sealChosen = ({ env, node }: Holder, chosen: ChosenStep[]) =>
  seal(env, owner(node), JSON.stringify(chosen));

/** Undefined for work whose steps nobody chose. */
export async function openChosen({ env, node }: Holder): Promise<ChosenStep[] | undefined> {
  const sealed = node.work?.chosen;
  // `sealChosen` sealed such a list.
  return sealed === undefined ? undefined : (parseJson(await open(env, owner(node), sealed)) as ChosenStep[]);
}

/** The unmasked arguments of the named step that the work's current step carries out. */
export async function givenArguments<Args>(
  holder: Holder,
  schema: v.GenericSchema<unknown, Args>,
): Promise<Args> {
  const from = holder.node.work ? currentStep(holder.node.work)?.from : undefined;
  const chosen = from === undefined ? undefined : (await openChosen(holder))?.[from];
  return parseInput(schema, chosen?.args ?? {}, "args");
}

const isSecretName = (name: unknown) =>
  typeof name === "string" && mask("", name.replace(/pwd/i, "password")) === MASK;

/**
 * Beyond the usual keys: a BIOS setting whose name says that it is a secret, the content of a file, raw IPMI
 * bytes, and a URL's query, which may be its signature.
 */
function maskFurther(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(maskFurther);
  if (typeof value === "string") return value.replace(/^(https?:\/\/[^?]*\?).+/is, `$1${MASK}`);
  if (!isJsonObject(value)) return value;
  const hides = (key: string) =>
    key === "content" || key === "raw_bytes" || (key === "value" && isSecretName(value.name));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, hides(key) ? MASK : maskFurther(item)]),
  );
}

export const shownArguments = (args: JsonObject): unknown => maskFurther(mask(args));

/** The texts that masking hides, which a device's error may quote. */
export function secretsIn(given: unknown, shown: unknown = maskFurther(mask(given))): string[] {
  if (typeof given === "string") return given === shown ? [] : [given];
  if (typeof given !== "object" || given === null) return [];
  const masks = new Map(Object.entries(shown ?? {}));
  return Object.entries(given).flatMap(([key, item]) =>
    secretsIn(item, shown === MASK ? MASK : masks.get(key)),
  );
}
