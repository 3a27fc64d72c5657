import { test } from "vitest";
import { countRoundTrips } from "../scale/round-trips.ts";
import { printTable } from "./figures.ts";

test("round trips", async () => {
  const rows = Object.entries(await countRoundTrips()).map(([name, counts]) => [name, ...counts]);
  printTable("D1", ["Workload", "Round trips", "Statements", "Rows read", "Rows written"], rows);
});
