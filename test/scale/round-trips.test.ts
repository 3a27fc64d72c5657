import { expect, test } from "vitest";
import { countRoundTrips } from "./round-trips.ts";

/** Round trips and statements, and then about how many rows are read and written. */
const PINNED = {
  "Enrol a node": [1, 2, 4, 11],
  "Show a node": [1, 2, 2, 0],
  "Patch a node": [2, 8, 7, 7],
  "List 1,000 nodes in detail": [1, 3, 26, 0],
  "Manage, provide, deploy and undeploy a node, 8 clients": [18, 57, 85, 72],
  "Create a network and its subnet": [17, 40, 106, 64],
  "Create a port": [7, 18, 63, 23],
  "Create 100 ports in bulk": [9, 20, 3318, 2003],
  "Show a port": [1, 1, 7, 0],
  "List 1,000 ports": [1, 1, 5695, 0],
  "Add a security group rule": [4, 9, 19, 17],
  "Create a router and attach a subnet": [12, 28, 55, 46],
  "Tag job, from submit to success": [6, 16, 22, 21],
  "Create a diskless instance": [19, 38, 53, 38],
  "List 50 instances in bulk": [2, 9, 377, 0],
};

/** Ids and addresses are random, and with them how many neighbours a search meets. */
const about = (rows) =>
  expect.toSatisfy((counted) => Math.abs(counted - rows) <= rows * 0.1, `about ${rows}`);

test("each hot path asks D1 just what it is known to", async () => {
  const expected = Object.entries(PINNED).map(([name, [roundTrips, statements, ...rows]]) => [
    name,
    [roundTrips, statements, ...rows.map(about)],
  ]);
  expect(await countRoundTrips()).toEqual(Object.fromEntries(expected));
});
