/** Changes to the cluster's own records, each with its entry in the change log. */
import type { SQL } from "drizzle-orm";
import { type Changes, type Named, recordEntry } from "../conventions/record.ts";
import { groups } from "../groups/store.ts";
import { networks } from "../networks/store.ts";
import { nodes } from "../nodes/store.ts";
import { clusters } from "./store.ts";

interface Updatable<Row> {
  update(before: Row, values: Partial<Row>): { row: Row; writes: SQL[] };
}

const saving =
  <Row extends Named>(kind: string, resource: Updatable<Row>) =>
  (before: Row, values: Partial<Row>): Changes => {
    const { row, writes } = resource.update(before, values);
    return { writes, entries: [recordEntry(kind, "update", row)] };
  };

export const saveCluster = saving("config", clusters);
export const saveGroup = saving("group", groups);
export const saveNetwork = saving("network", networks);
export const saveNode = saving("node", nodes);
