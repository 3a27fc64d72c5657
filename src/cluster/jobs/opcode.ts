/** What an opcode is: its parameters, and a plan that locks, checks and says what to change. */
import * as v from "valibot";
import type { CommandResult, HostQueryName } from "../../bridges/protocol/commands.ts";
import type { Context } from "../../context.ts";
import { invalid } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import type { Cluster } from "../config/store.ts";
import type { Changes } from "../conventions/record.ts";
import { maybe, nonNegative, whole } from "../conventions/scalars.ts";
import type { HostArgs } from "../hosts/calling.ts";
import { FINAL_STATUSES, type OpInput, type PlannedStep, type Reason } from "./stored-work.ts";

export type { OpInput };

export interface JobContext extends Context {
  cluster: Cluster;
  /** Adds a line to the job's log. */
  log(message: string): void;
}

/**
 * Plans run one at a time, and each is committed before the next begins, so what one has read stays true.
 * A plan changes nothing by itself: it is dropped and made again whenever `lock` or `ask` cannot answer at once.
 */
export interface PlanContext extends JobContext {
  /** Waits until no other job has the lock, or with `shared` until none has it alone. Held until the opcode ends. */
  lock(name: string, mode?: "shared"): void;
  /** The answer of a node's host. It fails with an `OpError` if the host does, or is away. */
  ask<Name extends HostQueryName>(
    node: string,
    name: Name,
    args: HostArgs<Name>,
  ): Promise<CommandResult<Name>>;
  /** Gives the full name of the instance that the opcode names, as the job then shows it. */
  spellOut(instance: string): void;
  /** Queues a job with this plan's commit, and gives its id. A negative id in `depends` counts back from it. */
  submit(ops: OpInput[]): number;
}

/** A dry run makes the plan, and drops it. */
export interface Plan extends Changes {
  result?: unknown;
  dryRunResult?: unknown;
  /** Run after the commit. */
  steps?: PlannedStep[];
  /** Takes back the plan's own changes, if a step fails. */
  undo?: PlannedStep[];
  /** Parameters that the plan has settled, as the job then shows them. */
  settled?: JsonObject;
  /** Other jobs may be waiting for what it changes. They look again after the commit. */
  wakesJobs?: boolean;
}

const jobId = v.union([whole, v.pipe(v.string(), v.regex(/^-?\d{1,15}$/), v.transform(Number))]);

export const everyOpcode = {
  dry_run: v.nullish(v.boolean(), false),
  debug_level: v.nullish(nonNegative, 0),
  priority: v.optional(v.picklist([-10, 0, 10]), 0),
  depends: v.nullish(
    v.pipe(v.array(v.strictTuple([jobId, v.array(v.picklist(FINAL_STATUSES))])), v.maxLength(1000)),
    null,
  ),
  comment: v.nullish(v.string(), null),
  reason: v.pipe(
    maybe(v.array(v.unknown())),
    v.transform((trail) => trail ?? []),
  ),
};

type Output<Own extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Own, undefined>>;

export interface Opcode<Own extends v.ObjectEntries = v.ObjectEntries> {
  id: `OP_${string}`;
  params: Own;
  /** The parameter that a job's summary quotes. */
  about?: string;
  plan(context: PlanContext, params: Output<Own> & OpInput): Promise<Plan>;
}

export const defineOpcode = <Own extends v.ObjectEntries>(opcode: Opcode<Own>) => opcode;

/** `OP_GROUP_ADD` is upstream's `OpGroupAdd`. */
const className = (id: string) => id.toLowerCase().replace(/(?:^|_)(.)/g, (_, first) => first.toUpperCase());

/** Checks the parameters, and adds the defaults. */
export function fillOpcode({ id, params }: Pick<Opcode, "id" | "params">, given: JsonObject): OpInput {
  const entries = { ...everyOpcode, ...params };
  const unknown = Object.keys(given).find((name) => !Object.hasOwn(entries, name));
  if (unknown !== undefined)
    throw invalid(
      `Invalid body parameters: Object ${className(id)} doesn't support the parameter '${unknown}'`,
    );
  const parsed = v.safeParse(v.object(entries), given, { abortEarly: true });
  if (parsed.success) return { reason: [], ...parsed.output, OP_ID: id };
  const name = parsed.issues[0].path?.[0].key;
  throw invalid(`Invalid body parameters: ("Parameter '${id}.${name}' fails validation", 'wrong_input')`);
}

export const reasonEntry = (source: string, text: string): Reason => [source, text, Date.now() * 1e6];
