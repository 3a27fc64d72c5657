/** What a request to change traits holds, for a node and for a runbook alike. */
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import { parseInput, readJson } from "../../http/body.ts";
import type { Call } from "../../http/route.ts";
import { sameJson } from "../../json.ts";
import { object } from "../conventions/scalars.ts";
import { trait } from "../conventions/traits-schema.ts";

export const traitList = v.pipe(object, v.strictObject({ traits: v.array(trait) }));

export async function addedTrait(call: Call): Promise<string> {
  const added = parseInput(trait, call.param("trait"), "trait");
  if (!sameJson((await readJson(call.request)) ?? {}, {}))
    throw invalid("No body should be provided when adding a trait");
  return added;
}
