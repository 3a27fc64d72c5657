/** Clears away after a client that has gone. */
import type { Context } from "../context.ts";
import { continueLog } from "./committing.ts";
import { allTransfers, type Transfer } from "./store.ts";
import { discard, IDLE_MINUTES, isCommitted } from "./transfers.ts";

/** A restore that has replaced the record is finished instead. */
export async function endTransfer(context: Context, transfer: Transfer): Promise<void> {
  const { id, manifest } = transfer;
  if (isCommitted(transfer) && manifest && !(await continueLog(context, id, manifest))) return;
  await discard(context, transfer);
}

/** For the sweep. One at a time, since each takes a query for every table. */
export async function tendTransfers(context: Context): Promise<void> {
  const oldest = (await context.db.get(allTransfers())).at(-1);
  if (oldest && oldest.touched_at < Date.now() - IDLE_MINUTES * 60_000) await endTransfer(context, oldest);
}
