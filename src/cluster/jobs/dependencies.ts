import { sql } from "drizzle-orm";
import type { Context } from "../../context.ts";
import { isAmong } from "../../resources/page.ts";
import { type EncodedError, execFailed } from "../conventions/errors.ts";
import { type Job, jobs } from "./store.ts";
import type { OpInput } from "./stored-work.ts";

export type Verdict = { waitsFor: number } | { status: "error" | "canceled"; result: EncodedError | string };

const failed = (message: string): Verdict => ({ status: "error", result: execFailed(message).encoded });

/** Undefined if the opcode may go on. */
export async function judgeDependencies(
  { db }: Context,
  job: Job,
  { depends }: OpInput,
): Promise<Verdict | undefined> {
  if (!depends?.length) return undefined;
  const numbers = depends.map(([number]) => number);
  const others = await db.get({
    statement: sql`select number, status, ended_at from ${jobs.table} where ${isAmong(jobs.table.number, numbers)}`,
    decode: (rows) => rows.map((row) => jobs.decode(row)),
  });
  for (const [number, listed] of depends) {
    if (number === job.number) return failed("Job can't depend on itself");
    // Only an older job can be waited for, or two could wait for each other.
    const other = number < job.number ? others.find((each) => each.number === number) : undefined;
    if (!other) return failed(`Dependency error: Job ${number} not found`);
    if (other.ended_at === null) return { waitsFor: number };
    const wanted: string[] = listed.length > 0 ? listed : ["success", "error"];
    if (wanted.includes(other.status)) continue;
    if (other.status === "canceled") return { status: "canceled", result: "Job canceled by request" };
    return failed(
      `Dependency job ${number} finished with status '${other.status}', not one of '${wanted.join(", ")}' as required`,
    );
  }
  return undefined;
}
