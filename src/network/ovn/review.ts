/**
 * After the chassis change, looks over all that depends on them, a page to a change. Its place is in the
 * record, so whatever one request leaves undone, the next or the sweep takes up.
 */
import { type SQL, sql } from "drizzle-orm";
import { amend } from "../conventions/amending.ts";
import { transact } from "../conventions/batch.ts";
import type { Batch, Session } from "../conventions/definition.ts";
import { networks } from "../networks/store.ts";
import { BINDING_FAILED, isExternal } from "../ports/ovn-support.ts";
import { plug } from "../ports/plugging.ts";
import { portCollection } from "../ports/rules.ts";
import { BINDING_COLUMNS, HAS_FAILED, IS_NOT_NORMAL, ports } from "../ports/store.ts";
import { placeRouters } from "../routers/placement.ts";
import { routerCollection } from "../routers/rules.ts";
import { gatewaysOf, routers } from "../routers/store.ts";
import { placeExternalPorts } from "./external-ports.ts";
import { type Attachment, attachments, currentAttachment, externalChassis, type Review } from "./store.ts";

const PAGE = 500;
/** A request stops with this many statements left, which is enough for a page and its retries. */
const RESERVE = 400;

interface Stage {
  /** Its rows after that id, with their `id`. */
  select(after: number): SQL;
  settle(batch: Batch, rows: Record<string, unknown>[]): Promise<void>;
  next: Review["stage"] | null;
}

const stages: Record<Review["stage"], Stage> = {
  routers: {
    select: (after) =>
      sql`select id, uuid, revision, availability_zone_hints, (${gatewaysOf(sql`${routers.table.uuid}`)}) as external_gateways
        from ${routers.table} where id > ${after}`,
    async settle(batch, raws) {
      const rows = raws.map((raw) => routers.decode(raw));
      batch.unchanged(routerCollection, rows);
      await placeRouters(
        batch,
        rows.map((router) => ({ router, networks: router.external_gateways.map((each) => each.network_id) })),
      );
    },
    next: "networks",
  },
  networks: {
    select: (after) =>
      sql`select id, uuid from ${networks.table} where id > ${after} and uuid in (select owner_id from ${externalChassis})`,
    settle: (batch, raws) =>
      placeExternalPorts(
        batch,
        [],
        raws.map((raw) => String(raw.uuid)),
      ),
    next: "external-ports",
  },
  "external-ports": {
    select: (after) =>
      sql`select id, ${BINDING_COLUMNS} from ${ports.table} where ${sql.raw(IS_NOT_NORMAL)} and id > ${after}`,
    async settle(batch, raws) {
      const rows = raws.map((raw) => ports.decode(raw)).filter(isExternal);
      batch.unchanged(portCollection, rows);
      await placeExternalPorts(batch, rows);
    },
    next: "bindings",
  },
  bindings: {
    select: (after) =>
      sql`select id, ${BINDING_COLUMNS} from ${ports.table} where ${sql.raw(HAS_FAILED)} and id > ${after}`,
    async settle(batch, raws) {
      const rows = raws.map((raw) => ports.decode(raw));
      await plug(batch, rows);
      const bound = rows.filter((row) => row.vif_type !== BINDING_FAILED);
      amend(batch, portCollection, bound, ["vif_type", "vif_details", "status"]);
    },
    next: null,
  },
};

/** For the change that alters the agents. A review under way goes back as far as it must. */
export function startReview(
  { generation, review }: Attachment,
  from: "routers" | "bindings",
): Pick<Attachment, "generation" | "review"> {
  const isStillAhead = from === "bindings" && review !== null && review.stage !== "bindings";
  return { generation: generation + 1, review: isStillAhead ? review : { stage: from, after: 0 } };
}

/** Whether more is left. */
async function reviewPage(batch: Batch): Promise<boolean> {
  const { db } = batch.session;
  const attachment = await db.get(currentAttachment());
  if (!attachment?.review) return false;
  const { stage, after } = attachment.review;
  const { select, settle, next } = stages[stage];
  const [rows = []] = await db.batch([sql`${select(after)} order by id limit ${PAGE}`]);
  await settle(batch, rows);
  const review =
    rows.length === PAGE ? { stage, after: Number(rows.at(-1)?.id) } : next && { stage: next, after: 0 };
  batch.write(...attachments.update(attachment, { review }).writes);
  batch.log({ type: "rackwire.ovn.review", resourceId: attachment.deployment, payload: { stage } });
  return review !== null;
}

export async function continueReview(session: Session): Promise<void> {
  while (session.db.remaining > RESERVE && (await transact(session, reviewPage)));
}
