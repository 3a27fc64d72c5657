/** What deliveries write. None of it is a change: an entry for each delivery would itself need delivering. */
import { and, eq, lt, type SQL, sql } from "drizzle-orm";
import type { Query, RawRow } from "../db/database.ts";
import { type Delivery, deliveries, webhookTable } from "./store.ts";
import type { Webhook } from "./webhook-store.ts";

const KEPT_DELIVERIES = 1000;

type Progress = Pick<
  Webhook,
  "cursor" | "failures" | "failing_since" | "retry_at" | "last_error" | "delivered_at"
>;

export const HEALTHY = { failures: 0, failing_since: null, retry_at: null, last_error: null };

export function setProgress(where: SQL | undefined, progress: Partial<Progress>): SQL {
  const assignments = Object.entries(progress).map(
    ([name, value]) => sql`${sql.identifier(name)} = ${value}`,
  );
  return sql`update ${webhookTable} set ${sql.join(assignments, sql`, `)} where ${where} returning revision`;
}

/**
 * Says whether the webhook is still as it was read. A step forward counts unless a user has moved the cursor;
 * a failure only if nothing has changed, since the change may be its cure.
 */
export function recordProgress(
  { uuid, cursor, revision }: Webhook,
  progress: Partial<Progress>,
): Query<boolean> {
  const unrevised = progress.cursor === undefined ? eq(webhookTable.revision, revision) : undefined;
  return {
    statement: setProgress(
      and(eq(webhookTable.uuid, uuid), eq(webhookTable.cursor, cursor), unrevised),
      progress,
    ),
    decode: ([row]) => row?.revision === revision,
  };
}

// Only `logDelivery` writes these rows.
const decodeDelivery = (row: RawRow) => row as Delivery;

const lastId = (webhook: string) => sql`(select max(id) from ${deliveries} where webhook = ${webhook})`;

export type Attempt = Omit<Delivery, "id">;

/** It writes nothing if the webhook has gone, or if its batch is a repeat. */
export function logDelivery(attempt: Attempt): Query<Delivery | undefined> {
  const { webhook, message_id, created_at } = attempt;
  const names = Object.keys(attempt).map((name) => sql.identifier(name));
  const values = Object.values(attempt).map((value) => sql`${value}`);
  return {
    statement: sql`insert into ${deliveries} (id, ${sql.join(names, sql`, `)})
      select coalesce(${lastId(webhook)}, 0) + 1, ${sql.join(values, sql`, `)}
      from ${webhookTable} where uuid = ${webhook} and not exists (select 1 from ${deliveries}
        where webhook = ${webhook} and id = ${lastId(webhook)}
          and message_id = ${message_id} and created_at = ${created_at})
      returning *`,
    decode: ([row]) => row && decodeDelivery(row),
  };
}

export const trimDeliveries = (webhook: string): Query<void> => ({
  statement: sql`delete from ${deliveries}
    where webhook = ${webhook} and id <= ${lastId(webhook)} - ${KEPT_DELIVERIES}`,
  decode: () => undefined,
});

/** Looks only at the webhooks whose oldest delivery is due, so that it costs little when none is. */
export const pruneDeliveries = (before: number): SQL =>
  sql`delete from ${deliveries} where created_at < ${before} and webhook in (select uuid from ${webhookTable}
    where (select oldest.created_at from ${deliveries} as oldest where oldest.webhook = uuid
      order by oldest.id limit 1) < ${before})`;

export interface DeliveryPage {
  limit: number;
  before?: number | undefined;
  outcome?: Delivery["outcome"] | undefined;
}

export function deliveriesOf(webhook: string, { limit, before, outcome }: DeliveryPage): Query<Delivery[]> {
  const wanted = and(
    eq(deliveries.webhook, webhook),
    before === undefined ? undefined : lt(deliveries.id, before),
    outcome && eq(deliveries.outcome, outcome),
  );
  return {
    statement: sql`select * from ${deliveries} where ${wanted} order by id desc limit ${limit}`,
    decode: (rows) => rows.map(decodeDelivery),
  };
}
