/** The steps that users name: in a provision request, a deploy template or a runbook. */
import * as v from "valibot";
import { plainValue } from "../../json.ts";
import { converted, object, string, uuid } from "./scalars.ts";

const INTERFACES = ["vendor", "power", "management", "firmware", "deploy", "bios", "raid"] as const;

/** A whole number, or its digits as text. */
const rank = converted(
  (value) => {
    const number = typeof value === "string" && /^\d+$/.test(value) ? Number(value) : plainValue(value);
    return typeof number === "number" && Number.isSafeInteger(number) && number >= 0 ? number : undefined;
  },
  "a whole number, 0 or more",
  { type: "integer", minimum: 0 },
);

const named = { interface: v.picklist(INTERFACES), step: v.pipe(string(255), v.nonEmpty("expected a name")) };
const optionalArgs = v.optional(object, () => ({}));

export const deployStep = v.strictObject({ ...named, args: object, priority: rank });
/** A service step has the same form, and is the one kind that a network interface offers. */
export const cleanStep = v.strictObject({
  ...named,
  interface: v.picklist([...INTERFACES, "network"]),
  args: v.optional(object),
  order: v.optional(rank),
  execute_on_child_nodes: v.optional(v.boolean()),
  limit_child_node_execution: v.optional(v.array(uuid)),
});
export const runbookStep = v.strictObject({ ...named, args: optionalArgs, order: rank });

export type DeployStep = v.InferOutput<typeof deployStep>;
export type CleanStep = v.InferOutput<typeof cleanStep>;
export type RunbookStep = v.InferOutput<typeof runbookStep>;

/** At least one step, and none twice. */
export const distinctSteps = <Step extends CleanStep>(step: v.GenericSchema<unknown, Step>) =>
  v.pipe(
    v.array(step),
    v.nonEmpty("expected at least one step"),
    v.check(
      (steps) => new Set(steps.map((each) => `${each.interface}.${each.step}`)).size === steps.length,
      "Duplicate steps. No two can have the same interface and step.",
    ),
  );
