/** A range's `used` and `available`, which list its ids one by one. */
import { sql } from "drizzle-orm";
import type { JsonObject } from "../../json.ts";
import type { Session } from "../conventions/definition.ts";
import { wantedFields } from "../conventions/view.ts";
import { networks } from "../networks/store.ts";
import { poolOf, segments } from "../segments/store.ts";
import type { SegmentRange } from "./store.ts";

/** A range may hold 16 million ids, which no Worker can list. These are shared among an answer's ranges. */
const MOST_AVAILABLE = 1_000_000;

export async function showOccupancy(
  session: Session,
  items: { row: SegmentRange; view: JsonObject }[],
): Promise<void> {
  for (const { row, view } of items) {
    delete view.tenant_id;
    if (row.default) view.description = null;
  }
  const wanted = session.method === "GET" ? wantedFields(session) : [];
  if (wanted.length > 0 && !wanted.includes("used") && !wanted.includes("available")) return;

  const extents = JSON.stringify(items.map(({ row }) => [poolOf(row), row.minimum, row.maximum]));
  const [taken = []] = await session.db.batch([
    sql`select extent.key as position, segmentation_id, project_id from json_each(${extents}) as extent
      cross join ${segments.table} on pool = value ->> 0 and segmentation_id between value ->> 1 and value ->> 2
      join ${networks.table} on ${networks.table.uuid} = network_id`,
  ]);
  for (const [position, { row, view }] of items.entries()) {
    const used = new Map(
      taken
        .filter((each) => each.position === position)
        .map((each) => [each.segmentation_id, each.project_id]),
    );
    const available: number[] = [];
    for (let id = row.minimum; id <= row.maximum && available.length < MOST_AVAILABLE / items.length; id++) {
      if (!used.has(id)) available.push(id);
    }
    Object.assign(view, { used: Object.fromEntries(used), available });
  }
}
