import { expect, test, vi } from "vitest";
import { enforceFences, raiseFence } from "../../../src/bridges/fencing.ts";
import { bridgeClock, recordArrival, recordDeparture, skipObserved } from "../../../src/bridges/presence.ts";
import { bridgeByUuid, bridges } from "../../../src/bridges/store.ts";
import { beginObserving } from "../../../src/epoch/interface.ts";
import { closeEpoch, latestEpoch } from "../../../src/epoch/store.ts";
import { useDatabase } from "../../support/database.ts";

const database = useDatabase();
const HOUR_MS = 3_600_000;

test("while observing, a bridge's fences wait and its deadlines stand still, however it comes and goes", async ({
  onTestFinished,
}) => {
  let now = Date.now();
  const clock = vi.spyOn(Date, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());
  const context = database.context();
  const { db } = context;
  const uuid = crypto.randomUUID();
  const arrive = () =>
    recordArrival(context, { uuid, tokenHash: "hash" }, { software: "test", hardwareTypes: [] }, undefined);
  const leave = () => recordDeparture(context, uuid, now);
  await db.batch([
    bridges.insert(bridges.build({ uuid, name: "site", token_hash: "hash" })),
    raiseFence(uuid, "node"),
  ]);
  const atStart = bridgeClock(await arrive());
  await leave();

  const begin = () => db.batch(beginObserving("a test").writes);
  for (const happen of [begin, arrive, begin, leave, arrive]) {
    now += HOUR_MS;
    await happen();
  }
  const sent = [];
  const enforce = () => enforceFences(context, uuid, async (_node, name) => sent.push(name) > 0);
  expect([await enforce(), sent]).toEqual(["held", []]);

  now += HOUR_MS;
  const [epoch, bridge] = await db.read(latestEpoch(), bridgeByUuid(uuid));
  await db.batch([...closeEpoch(epoch), ...skipObserved(bridge, epoch.began_at)]);
  expect(bridgeClock(await db.get(bridgeByUuid(uuid)))).toBe(atStart);
  expect([await enforce(), sent]).toEqual([undefined, ["commands.cancel", "netboot.clear"]]);
});
