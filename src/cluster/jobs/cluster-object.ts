/** The Worker's end of the Cluster object, which is the only writer of jobs. */
import { type Context, originOf } from "../../context.ts";
import type { Env } from "../../env.ts";
import { unwrap } from "../../errors.ts";
import { placed } from "../../placement.ts";
import type { OpInput } from "./stored-work.ts";

export const clusterObject = (env: Env) => placed(env, env.CLUSTER, "cluster");

/** Gives the job's id, once the job is durable. */
export const submitJob = async (context: Context, ops: OpInput[]): Promise<number> =>
  unwrap<number>(await clusterObject(context.env).submit(originOf(context), JSON.stringify(ops)));
