/** Limits on how many machines are written or erased at once, so that one mistake cannot wipe a fleet. */
import { sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import { unavailable } from "../../errors.ts";
import { isAmong } from "../../resources/page.ts";
import type { Draft } from "../nodes/draft.ts";
import { nodes } from "../nodes/store.ts";
import type { State } from "./state-machine.ts";

const DEPLOYING: State[] = ["deploying", "wait call-back"];
const CLEANING: State[] = ["deleting", "cleaning", "clean wait"];

/** The count is checked again in the batch, so that rival requests cannot share the last place. */
export async function takePlace(
  draft: Draft,
  task: "provisioning" | "unprovisioning" | "cleaning",
): Promise<void> {
  const { max_concurrent_deploy, max_concurrent_clean } = draft.settings;
  const [states, limit] =
    task === "provisioning" ? [DEPLOYING, max_concurrent_deploy] : [CLEANING, max_concurrent_clean];
  const hasRoom = sql`(select count(*) from ${nodes.table} where ${isAmong(nodes.table.provision_state, states)}) < ${limit}`;
  if (
    !(await draft.context.db.get({ statement: sql`select ${hasRoom} as room`, decode: ([row]) => row?.room }))
  ) {
    throw unavailable(
      `Unable to process request at this time. The concurrent action limit for ${task} has been reached. ` +
        "Please contact your administrator and try again later.",
    );
  }
  draft.writes.push(guard(hasRoom));
}
