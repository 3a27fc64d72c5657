import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { visibleTo } from "../../../../src/network/conventions/reading.ts";
import { features } from "../../../../src/network/features.ts";
import { useDatabase } from "../../../support/database.ts";

const database = useDatabase();

test("a project's list of what can be shared scans no table", async () => {
  const session = { seesAll: false, caller: { projectId: "p" }, param: () => "" };
  const shareable = features
    .flatMap((feature) => feature.collections ?? [])
    .filter(({ rbacType, member }) => rbacType || ["subnet", "port", "security_group_rule"].includes(member));
  const plans = await database
    .context()
    .db.batch(
      shareable.map(
        (of) =>
          sql`explain query plan select id from ${of.resource.table} where ${visibleTo(session, of)} order by id limit 500`,
      ),
    );
  expect(plans.flat().filter(({ detail }) => detail.startsWith("SCAN"))).toEqual([]);
});
