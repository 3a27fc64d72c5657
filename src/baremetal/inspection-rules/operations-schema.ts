/** The conditions and actions of inspection rules, and the arguments that each takes. */
import * as v from "valibot";
import { isJsonObject, type JsonObject } from "../../json.ts";
import { object } from "../conventions/scalars.ts";

/** In the order of the list form of `args`. One that ends in `?` may be left out. */
type Signatures = Record<string, string>;

const CONDITIONS: Signatures = {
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

const ACTIONS: Signatures = {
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

type Operands = unknown[] | JsonObject;

/** What is wrong with an operation's arguments, if anything. */
function argumentFault(signature: string, args: Operands): string | undefined {
  const parameters = signature.split(" ");
  const names = parameters.map((each) => each.replace("?", ""));
  const given = isJsonObject(args) ? Object.keys(args) : names.slice(0, args.length);
  const missing = parameters.filter((each) => !each.endsWith("?") && !given.includes(each));
  if (missing.length > 0) return `missing required argument(s): ${missing.join(", ")}`;
  const unexpected = given.filter((each) => !names.includes(each));
  return unexpected.length > 0 ? `unexpected argument(s): ${unexpected.join(", ")}` : undefined;
}

const fitting = <Operation extends { op: string; args: Operands }>(signatures: Signatures) =>
  v.rawCheck<Operation>(({ dataset, addIssue }) => {
    if (!dataset.typed) return;
    const { op, args } = dataset.value;
    const fault = argumentFault(signatures[op.replace("!", "")] ?? "", args);
    if (fault) addIssue({ message: `${op}: ${fault}` });
  });

const operands = v.union([v.array(v.unknown()), object]);
const operation = { args: operands, loop: v.optional(operands) };

export const condition = v.pipe(
  v.object({
    op: v.picklist(Object.keys(CONDITIONS).flatMap((name) => [name, `!${name}`])),
    ...operation,
    multiple: v.optional(v.picklist(["any", "all", "first", "last"]), "any"),
  }),
  fitting(CONDITIONS),
);

export const action = v.pipe(
  v.object({ op: v.picklist(Object.keys(ACTIONS)), ...operation }),
  fitting(ACTIONS),
);

export type Condition = v.InferOutput<typeof condition>;
export type Action = v.InferOutput<typeof action>;
