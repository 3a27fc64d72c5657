import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { clusterApi } from "../../../src/cluster/api.ts";
import { deliberate } from "../../conformance/cluster/deliberate.ts";
import { operations } from "../../conformance/cluster/operations.ts";
import { shapeOf } from "../../conformance/differential/dialect.ts";

it("has one route for each of upstream's 83 operations, but the root, which is bare metal's", () => {
  const served = clusterApi.routes.map(({ method, path }) => shapeOf(`${method} ${path}`));
  expect(operations).toHaveLength(83);
  expect(["GET /", ...served].sort()).toEqual(operations.map(({ line }) => shapeOf(line)).sort());
});

it("documents exactly the differences that the differential test lets pass", () => {
  const page = readFileSync("docs/cluster-compatibility.md", "utf8");
  const documented = [...page.matchAll(/^\| `([a-z-]+)` \|/gm)].map(([, id]) => id);
  expect(documented.sort()).toEqual(Object.keys(deliberate).sort());
});
