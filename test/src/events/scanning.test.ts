import { sql } from "drizzle-orm";
import { beforeAll, expect, it } from "vitest";
import { logExtent, pruneEntries } from "../../../src/changelog/store.ts";
import { readPage } from "../../../src/events/reading.ts";
import { scan, sequenceNear } from "../../../src/events/scanning.ts";
import { useDatabase } from "../../support/database.ts";

const ENTRIES = 120_000;
const database = useDatabase();
const everyone = { within: undefined, eventOf: (row) => ({ id: row.sequence }) };
const whole = (descending) => ({ after: 0, before: ENTRIES + 1, descending });

/** Entry N is from minute N. Each 40,000th is rare in every way, and ten are large. */
beforeAll(() =>
  database.rows(`with recursive count(n) as (select 1 union all select n + 1 from count where n < ${ENTRIES})
    insert into change_log (type, resource_id, related_id, projects, payload, request_id, actor, created_at)
    select word || '.end', word, word, json_array('owner', word),
      iif(n between 11 and 20, json_object('text', hex(zeroblob(400000))), '{}'), word, word, n * 60000
    from (select n, iif(n % 40000 = 1, 'rare', 'usual') as word from count)`),
);

async function pages(search, descending) {
  const found = [];
  for (let page = { rest: whole(descending), more: true }; page.more; ) {
    page = await readPage(database.context(), everyone, { search, stretch: page.rest, limit: 2 });
    found.push(...page.events.map(({ id }) => id));
  }
  return found;
}

async function rowsRead(query) {
  let read;
  const counting = async (statements) => {
    const results = await database.d1.batch(statements);
    read = results[0].meta.rows_read;
    return results;
  };
  await database.context(counting).db.get(query);
  return read;
}

const INDEXED = [
  { resource_id: "rare" },
  { request_id: "rare" },
  { about: ["rare", "absent"] },
  { project_id: "rare" },
  { type: ["rare.end"] },
];

it.each([...INDEXED, { actor: "rare" }, { type: ["ra*"] }])(
  "%j finds entries that lie far apart",
  async (search) => {
    expect(await pages(search, false)).toEqual([1, 40_001, 80_001]);
    expect(await pages(search, true)).toEqual([80_001, 40_001, 1]);
  },
);

it.each([...INDEXED, {}, { within: "owner" }, { about: ["usual"] }])(
  "%j reads few rows of a long log",
  async (search) => {
    for (const descending of [true, false])
      expect(await rowsRead(scan(search, whole(descending), 5))).toBeLessThan(200);
  },
);

it("a filter with no index looks at a bounded part of the log in each read", async () => {
  expect(await rowsRead(scan({ type: ["absent*"] }, whole(true), 5))).toBeLessThan(51_000);
});

it("a time is found by halving, and errs to the safe side", async () => {
  const { db } = database.context();
  const time = 70_000 * 60_000;
  expect(await db.read(sequenceNear(time, "earlier"), sequenceNear(time, "later"))).toEqual([69_989, 70_010]);
  expect(await rowsRead(sequenceNear(time, "later"))).toBeLessThan(200);
});

it("a page of large entries ends early, and says where to go on", async () => {
  const stretch = { ...whole(false), after: 10 };
  const page = await readPage(database.context(), everyone, { search: {}, stretch, limit: 1000 });
  expect(page).toMatchObject({
    events: [{ id: 11 }, { id: 12 }, { id: 13 }],
    rest: { after: 13 },
    more: true,
  });
});

it("pruning leaves no hole where clocks differ, and an emptied log still knows its end", async () => {
  const { db } = database.context();
  await db.batch([sql`update change_log set created_at = 1e15 where sequence = 5`, pruneEntries(1e12, 100)]);
  expect(await db.get(logExtent())).toEqual({ pruned: 4, latest: ENTRIES });
  expect(await database.rows("select count(*) as kept from change_log")).toEqual([{ kept: ENTRIES - 4 }]);
  await db.batch([pruneEntries(2e15, ENTRIES)]);
  expect(await db.get(logExtent())).toEqual({ pruned: ENTRIES, latest: ENTRIES });
});
