import { type SQL, sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import type { RawRow } from "../../db/database.ts";
import type { ApiError } from "../../errors.ts";
import type { Batch } from "./definition.ts";

/**
 * Like `batch.refuseIf`, for an error that names what is in the way. If the query finds a row only at this
 * point of the commit, the change is planned again.
 */
export async function refuseAny(batch: Batch, query: SQL, error: (found: RawRow) => ApiError): Promise<void> {
  const [[found] = []] = await batch.session.db.batch([sql`${query} limit 1`]);
  if (found) throw error(found);
  batch.write(guard(sql`not exists (${query})`));
}
