/** What a rule's actions do. */
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import { type JsonObject, sameJson } from "../../json.ts";
import { object, toBoolean } from "../conventions/scalars.ts";
import { withCapabilities } from "../inspection/capabilities.ts";
import type { Budget } from "./budget.ts";
import type { Document, Edits } from "./edits.ts";
import { interpolate, type Scope } from "./interpolation.ts";
import { type Action, type ActionName, namedArguments, roundsOf } from "./operations-schema.ts";
import { splitPath, valueAt, withValueAt } from "./paths.ts";
import { str } from "./python-text.ts";

const level = v.nullish(
  v.pipe(v.string(), v.toLowerCase(), v.picklist(["debug", "info", "warning", "error", "critical"])),
  "info",
);

export type Level = v.InferOutput<typeof level>;

/** What actions work on, and how they reach beyond it. */
export interface Stage {
  edits: Edits;
  budget: Budget;
  masksSecrets: boolean;
  fail(message: string): never;
  log(message: string, level: Level): void;
  call(args: JsonObject): void;
  /** Some text had a field that names nothing, and was used as it is written. */
  noteUnfilled(): void;
}

type Perform = (args: JsonObject, stage: Stage) => void;
/** From the value that is there to the one that should be. Undefined is no value. */
type Revise = (old: unknown, args: JsonObject) => unknown;
type Target = (edits: Edits, args: JsonObject) => Document;

const set: Revise = (_old, { value }) => value;
const unset: Revise = () => undefined;
const extend: Revise = (old, { value, unique }) => {
  const list = old ?? [];
  if (!Array.isArray(list)) throw invalid("Cannot extend what is not a list.");
  return toBoolean(unique) && list.some((each) => sameJson(each, value)) ? list : [...list, value];
};

const node: Target = (edits) => edits.node;
const pluginData: Target = (edits) => edits.pluginData;
const port: Target = (edits, { port_id }) => edits.port(str(port_id));

const editing =
  (target: Target, revise: Revise, fixedPath?: string): Perform =>
  (args, { edits, budget }) => {
    const document = target(edits, args);
    const path = splitPath(fixedPath ?? str(args.path));
    document.requireKey(path[0] ?? "");
    const old = valueAt(document.value, path);
    budget.spend("characters of text", JSON.stringify(old ?? null).length);
    budget.spend("characters of stored values", JSON.stringify(args).length);
    const value = revise(old, args);
    if (value !== old) document.value = withValueAt(document.value, path, value, budget);
  };

const capability = (valueIn: (args: JsonObject) => string | undefined) =>
  editing(
    node,
    (old, args) =>
      withCapabilities(parseInput(object, old ?? {}, "properties"), { [str(args.name)]: valueIn(args) }),
    "properties",
  );

const withoutTrait: Revise = (old, { name }) => [old ?? []].flat().filter((each) => each !== name);

const ACTIONS: Record<ActionName, Perform> = {
  fail: ({ msg }, stage) => stage.fail(str(msg)),
  log: (args, stage) => stage.log(str(args.msg), parseInput(level, args.level, "level")),
  "set-attribute": editing(node, set),
  "extend-attribute": editing(node, extend),
  "del-attribute": editing(node, unset),
  "set-capability": capability(({ value }) => str(value)),
  "unset-capability": capability(() => undefined),
  "add-trait": editing(node, (old, { name }) => extend(old, { value: name, unique: true }), "traits"),
  "remove-trait": editing(node, withoutTrait, "traits"),
  "set-plugin-data": editing(pluginData, set),
  "extend-plugin-data": editing(pluginData, extend),
  "unset-plugin-data": editing(pluginData, unset),
  "set-port-attribute": editing(port, set),
  "extend-port-attribute": editing(port, extend),
  "del-port-attribute": editing(port, unset),
  "api-call": (args, stage) => stage.call(args),
};

export function performAction(action: Action, stage: Stage): void {
  const { edits, budget } = stage;
  const unfilled = (text: string) => {
    stage.noteUnfilled();
    return text;
  };
  for (const item of roundsOf(action)) {
    budget.spend("operations");
    const scopeOf = (name: string): Scope => ({
      variables: edits.variables,
      item,
      budget,
      unfilled,
      // A message is shown to whoever may read the node.
      masksSecrets: stage.masksSecrets || name === "msg",
      escape: name === "url" ? encodeURIComponent : undefined,
    });
    const written = Object.entries(namedArguments(action));
    const args = Object.fromEntries(
      written.map(([name, value]) => [name, interpolate(value, scopeOf(name))]),
    );
    ACTIONS[action.op](args, stage);
  }
}
