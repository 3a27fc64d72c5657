/** Makes a job's row, with its secrets sealed. */
import type { Entry } from "../../changelog/store.ts";
import { type Context, originOf } from "../../context.ts";
import { isJsonObject } from "../../json.ts";
import { open, seal } from "../../secrets/sealing.ts";
import { opcodeFor } from "../catalogue.ts";
import { reasonEntry } from "./opcode.ts";
import { type Job, jobs } from "./store.ts";
import type { Op, OpInput } from "./stored-work.ts";

export const SEALED_LABEL = "job";
const SECRET_PARAMS = new Set(["osparams_secret", "osparams_private", "osparams_private_cluster"]);

/** The names of secret parameters stay, at any depth. */
function redacted(input: OpInput): OpInput {
  const hide = (value: unknown): unknown =>
    isJsonObject(value)
      ? Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, hide(inner)]))
      : "<redacted>";
  return JSON.parse(
    JSON.stringify(input, (name, value) => (SECRET_PARAMS.has(name) && value ? hide(value) : value)),
  );
}

export function summarise(input: OpInput): string {
  const { about } = opcodeFor(input.OP_ID);
  return input.OP_ID.slice(3) + (about ? `(${input[about]})` : "");
}

function numbered(input: OpInput, number: number, index: number): OpInput {
  const source = `gnt:opcode:${input.OP_ID.slice(3).toLowerCase()}`;
  return {
    ...input,
    depends: input.depends?.map(([job, statuses]) => [job < 0 ? number + job : job, statuses]) ?? null,
    reason: [...input.reason, reasonEntry(source, `job=${number};index=${index}`)],
  };
}

export async function newJob(context: Context, number: number, given: OpInput[]): Promise<Job> {
  const inputs = given.map((input, index) => numbered(input, number, index));
  const ops = inputs.map(
    (input): Op => ({
      input: redacted(input),
      summary: summarise(input),
      status: "queued",
      result: null,
      log: [],
      startedAt: null,
      endedAt: null,
    }),
  );
  const whole = JSON.stringify(inputs);
  const hasSecrets = whole !== JSON.stringify(ops.map((op) => op.input));
  return jobs.build({
    number,
    ops,
    sealed: hasSecrets ? await seal(context.env, `${number}/${SEALED_LABEL}`, whole) : null,
    origin: originOf(context),
  });
}

export async function inputWithSecrets({ env }: Context, job: Job, op: Op): Promise<OpInput> {
  if (job.sealed === null) return op.input;
  const inputs = JSON.parse(await open(env, `${job.number}/${SEALED_LABEL}`, job.sealed));
  return inputs[job.ops.indexOf(op)];
}

const lastLine = (job?: Job) => job?.ops.flatMap((op) => op.log).at(-1);

/** A job has an entry for each step of its progress. `message` is the newest line of its log, if that has grown. */
export function jobEntry(job: Job, before?: Job): Entry {
  const { number, status, ops } = job;
  const [line, earlier] = [lastLine(job), lastLine(before)];
  const subjects = ops.flatMap(({ input }) => [input.instance_name, input.node_name]);
  return {
    type: `cluster.job.${status}`,
    resourceId: String(number),
    relatedId: subjects.find((name) => typeof name === "string")?.toLowerCase(),
    payload: {
      summary: ops.map((op) => op.summary),
      status,
      previous_status: before?.status ?? null,
      message: line && line[0] !== earlier?.[0] ? line[2] : null,
      ...(status === "error" && { error: ops.find((op) => op.status === "error")?.result }),
    },
  };
}
