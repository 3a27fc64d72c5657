import { sql } from "drizzle-orm";
import type { Query } from "../../db/database.ts";
import { nodes } from "./store.ts";

/** It reads every node. */
export const nodesByState = (): Query<{ labels: Record<string, string>; value: number }[]> => ({
  statement: sql`select provision_state, power_state, maintenance, count(*) as count
    from ${nodes.table} not indexed group by 1, 2, 3`,
  decode: (rows) =>
    rows.map((row) => ({
      labels: {
        provision_state: String(row.provision_state),
        power_state: String(row.power_state ?? "unknown"),
        maintenance: String(Boolean(row.maintenance)),
      },
      value: Number(row.count),
    })),
});
