/** The feed directly on the database, where a test can write between its reads. */
import { sql } from "drizzle-orm";
import { expect, it, vi } from "vitest";
import { appendEntries, pruneEntries } from "../../../../../src/changelog/store.ts";
import { rememberPruned } from "../../../../../src/network/ovn/mark.ts";
import { wantedAfter } from "../../../../../src/network/ovn/wanted/feed.ts";
import { useDatabase } from "../../../../support/database.ts";

const database = useDatabase();

const log = (...entries) => {
  const context = database.context();
  const logged = entries.map(([subject, resourceId]) => ({
    type: `${subject}.update.end`,
    resourceId,
    payload: {},
  }));
  return context.db.batch([appendEntries(context, null, logged)]);
};
const current = async () => (await wantedAfter(database.context(), null)).cursor;

/** The next page, and how many round trips it took. `meanwhile` runs after the first. */
async function pageAfter(cursor, meanwhile = undefined) {
  let trips = 0;
  const context = database.context(async (statements) => {
    if (++trips === 2) await meanwhile?.();
    return database.d1.batch(statements);
  });
  return { ...(await wantedAfter(context, cursor)), trips };
}

it("takes one round trip when idle, and two for a change", async () => {
  const cursor = await current();
  expect(await pageAfter(cursor)).toMatchObject({ trips: 1, units: [], cursor });
  await log(["port", "p"], ["network", "n"], ["router", "r"]);
  expect(await pageAfter(cursor)).toMatchObject({ trips: 2, more: false, units: { length: 3 } });
});

it.each([
  ["only units that it lacks", [["security_group", "g"]], true],
  ["only its own units", [["port", "p"]], true],
  [
    "only ports",
    [
      ["port", "p"],
      ["port", "q"],
    ],
    true,
  ],
  [
    "its port and a group that it lacks",
    [
      ["security_group", "g"],
      ["port", "p"],
    ],
    false,
  ],
])("a page that is overtaken by changes to %s has a mark only if that is safe", async (_, late, isMarked) => {
  const cursor = await current();
  await log(["port", "p"]);
  const page = await pageAfter(cursor, () => log(...late));
  expect([page.mark !== null, page.more]).toEqual([isMarked, true]);
  expect(await pageAfter(page.cursor)).toMatchObject({
    mark: expect.any(String),
    units: { length: late.length },
  });
});

it("has no mark until it has worked off a long backlog", async () => {
  const cursor = await current();
  await log(...Array.from({ length: 1500 }, () => ["port", "p"]));
  const page = await pageAfter(cursor);
  expect(page).toMatchObject({ mark: null, more: true });
  expect(await pageAfter(page.cursor)).toMatchObject({ mark: expect.any(String), more: false });
});

it("starts again if entries that it has not read are pruned, and not for those that it has", async () => {
  const behind = await current();
  await log(["port", "p"]);
  const level = await current();
  const { db } = database.context();
  await db.batch([rememberPruned(Date.now() + 1, 10_000), pruneEntries(Date.now() + 1, 10_000)]);
  expect([(await pageAfter(behind)).restart, (await pageAfter(level)).restart]).toEqual([true, false]);
});

it("passes over a resource whose rows cannot be made, and says which", async () => {
  const logged = vi.spyOn(console, "error").mockImplementation(() => {});
  await database
    .context()
    .db.batch([
      sql`insert into network_address_groups (uuid, addresses) values ('bad', '[7]'), ('good', '["192.0.2.0/24"]')`,
    ]);
  const { units, mark } = await pageAfter(null);
  expect(units.map(({ id }) => id)).toEqual(["default:neutron_pg_drop", "address_group:good"]);
  expect(mark).not.toBeNull();
  expect(logged).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("address_group bad"));
  logged.mockRestore();
});
