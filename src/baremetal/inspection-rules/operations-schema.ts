/** The conditions and actions of inspection rules, and the arguments that each takes. */
import * as v from "valibot";
import { isJsonObject, type JsonObject } from "../../json.ts";
import { object } from "../conventions/scalars.ts";

/** Parameters are in the order of the list form of `args`. One that ends in `?` may be left out. */
const CONDITIONS = {
  eq: "values force_strings?",
  lt: "values force_strings?",
  gt: "values force_strings?",
  "is-empty": "value",
  "is-none": "value",
  "is-true": "value",
  "is-false": "value",
  "in-net": "address subnet",
  matches: "value regex",
  contains: "value regex",
  "one-of": "value values?",
};

const ACTIONS = {
  fail: "msg",
  log: "msg level?",
  "set-attribute": "path value",
  "extend-attribute": "path value unique?",
  "del-attribute": "path",
  "set-capability": "name value",
  "unset-capability": "name",
  "add-trait": "name",
  "remove-trait": "name",
  "set-plugin-data": "path value",
  "extend-plugin-data": "path value unique?",
  "unset-plugin-data": "path",
  "set-port-attribute": "port_id path value",
  "extend-port-attribute": "port_id path value unique?",
  "del-port-attribute": "port_id path",
  "api-call": "url headers? proxies? timeout? retries? backoff_factor?",
};

export type ConditionName = keyof typeof CONDITIONS;
export type ActionName = keyof typeof ACTIONS;
type Operands = unknown[] | JsonObject;

interface Operation {
  op: string;
  args: Operands;
  loop?: Operands | undefined;
}

const SIGNATURES: Record<string, string> = { ...CONDITIONS, ...ACTIONS };
const parametersOf = ({ op }: Operation) => (SIGNATURES[op.replace("!", "")] ?? "").split(" ");

export function namedArguments(operation: Operation): JsonObject {
  const { args } = operation;
  if (isJsonObject(args)) return args;
  const names = parametersOf(operation).map((each) => each.replace("?", ""));
  // Upstream's manual has also spread a comparison's values out, as in `eq: [1, 2]`.
  if (names[0] === "values" && args.length > 0 && !Array.isArray(args[0])) return { values: args };
  return Object.fromEntries(names.slice(0, args.length).map((name, at) => [name, args[at]]));
}

/** The item of each round. Without a loop there is one round, with no item. */
export function roundsOf({ loop = [] }: Operation): unknown[] {
  if (Object.keys(loop).length === 0) return [undefined];
  return Array.isArray(loop) ? loop : [loop];
}

/** What is wrong with an operation's arguments, if anything. */
function argumentFault(operation: Operation): string | undefined {
  const [parameters, args] = [parametersOf(operation), namedArguments(operation)];
  const given = Object.keys(args);
  const missing = parameters.filter((each) => !each.endsWith("?") && !given.includes(each));
  if (missing.length > 0) return `missing required argument(s): ${missing.join(", ")}`;
  const unexpected = given.filter((name) => !parameters.some((each) => each.replace("?", "") === name));
  if (unexpected.length > 0) return `unexpected argument(s): ${unexpected.join(", ")}`;
  return Object.keys(args.proxies ?? {}).length > 0 ? "a Worker cannot use proxies" : undefined;
}

const fitting = <Checked extends Operation>() =>
  v.rawCheck<Checked>(({ dataset, addIssue }) => {
    const fault = dataset.typed && argumentFault(dataset.value);
    if (fault) addIssue({ message: `${dataset.value.op}: ${fault}` });
  });

const operands = v.union([v.array(v.unknown()), object]);
const operation = { args: operands, loop: v.optional(operands) };

export const condition = v.pipe(
  v.object({
    op: v.picklist(Object.keys(CONDITIONS).flatMap((name) => [name, `!${name}`])),
    ...operation,
    multiple: v.optional(v.picklist(["any", "all", "first", "last"]), "any"),
  }),
  fitting(),
);

export const action = v.pipe(
  // `Object.keys` forgets the keys' type.
  v.object({ op: v.picklist(Object.keys(ACTIONS) as ActionName[]), ...operation }),
  fitting(),
);

export type Condition = v.InferOutput<typeof condition>;
export type Action = v.InferOutput<typeof action>;
