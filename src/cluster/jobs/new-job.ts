/** Makes a job's row, with its secrets sealed. */
import type { Entry } from "../../changelog/store.ts";
import type { Context } from "../../context.ts";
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
  const { requestId, actor, project } = context;
  return jobs.build({
    number,
    ops,
    sealed: hasSecrets ? await seal(context.env, `${number}/${SEALED_LABEL}`, whole) : null,
    origin: { requestId, actor, project },
  });
}

export async function inputWithSecrets({ env }: Context, job: Job, op: Op): Promise<OpInput> {
  if (job.sealed === null) return op.input;
  const inputs = JSON.parse(await open(env, `${job.number}/${SEALED_LABEL}`, job.sealed));
  return inputs[job.ops.indexOf(op)];
}

export const jobEntry = ({ number, status, ops }: Job): Entry => ({
  type: `cluster.job.${status}`,
  resourceId: String(number),
  payload: { summary: ops.map((op) => op.summary) },
});
