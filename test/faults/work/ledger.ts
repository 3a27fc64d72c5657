/**
 * What the record must hold. Each thing has one client, which reads it before and after each write: an acknowledged
 * write must be there, a refused one must not, and an unanswered one may or may not be, but whole.
 */
import { isDeepStrictEqual } from "node:util";
import { Violation } from "../tally.ts";
import { KINDS } from "./kinds.ts";

const show = JSON.stringify;

const fits = (found, wanted) =>
  found.length === wanted.length &&
  wanted.every((fields, at) =>
    Object.entries(fields).every(([key, value]) => isDeepStrictEqual(found[at][key], value)),
  );

/** `fields` is what the write sets: null for a deletion, or a function of the views. `count` is for a bulk creation. */
function after(before, { fields, count = 1 }) {
  if (fields === null) return [];
  if (typeof fields === "function") return fields(before);
  return before.length > 0 ? before.map((view) => ({ ...view, ...fields })) : Array(count).fill(fields);
}

/** Whether the write took effect. Throws if the record is in no state that its verdict allows. */
export function judge({ verdict, what, before, wanted, found }) {
  if (verdict !== "refused" && fits(found, wanted)) return true;
  if (verdict !== "acknowledged" && isDeepStrictEqual(found, before)) return false;
  const states = `It was ${show(before)}, the write wanted ${show(wanted)}, and it is ${show(found)}.`;
  throw new Violation("kept", `${what} was ${verdict}. ${states}`);
}

export class Ledger {
  /** By kind and name: the views that the record has under that name, which is none once it is deleted. */
  readonly things = Object.fromEntries(Object.keys(KINDS).map((kind) => [kind, {}]));
  readonly #run;

  constructor(run) {
    this.#run = run;
  }

  /** `send` gives a verdict. `tookEffect` says how it ended, and `found` is the thing as it is now. */
  async record(write, send) {
    const { kind, name, operation } = write;
    const find = () => KINDS[kind].list(this.#run, name);
    const before = this.things[kind][name] ?? [];
    const now = before.length > 0 ? await find() : [];
    if (!isDeepStrictEqual(now, before))
      throw new Violation(
        "kept",
        `The ${kind} ${name} was ${show(before)}, and is ${show(now)} with no write.`,
      );

    const answer = await send();
    const told = answer.verdict === "acknowledged" && answer.body && KINDS[kind].told?.(answer.body);
    const wanted = after(before, write).map((fields, at) => ({ ...told?.[at], ...fields }));
    const found = await find();
    this.things[kind][name] = found;
    const what = `"${operation}" of ${name} (${answer.text?.slice(0, 300)})`;
    return { ...answer, found, tookEffect: judge({ verdict: answer.verdict, what, before, wanted, found }) };
  }
}
