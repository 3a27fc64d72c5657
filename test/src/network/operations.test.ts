import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { networkApi } from "../../../src/network/api.ts";
import { shapeOf } from "../../conformance/differential/dialect.ts";
import { deliberate } from "../../conformance/network/deliberate.ts";
import { operations } from "../../conformance/network/operations.ts";

const served = networkApi.routes.map(({ method, path }) => shapeOf(`${method} ${path}`));
const upstream = operations.map(({ line }) => shapeOf(line).replace(/(?<=\d)\/$/, ""));

/** Dashes or underscores, and QoS policies with or without `/qos`. */
const anySpelling = (shape) => shape.replaceAll("-", "_").replace("/qos/policies", "/policies");

it("knows each of upstream's 280 operations once", () => {
  expect(new Set(upstream).size).toBe(280);
  expect(upstream).toHaveLength(280);
});

it("has a route for each of them as upstream spells it, but for the one that upstream answers with 501", () => {
  expect(upstream.filter((operation) => !served.includes(operation))).toEqual(["POST /v2.0/quotas"]);
});

it("has no route that is not one of them in some spelling", () => {
  const known = new Set(upstream.map(anySpelling));
  expect(served.filter((route) => !known.has(anySpelling(route)))).toEqual([]);
});

it("declares no route twice", () => {
  expect([...new Set(served)]).toEqual(served);
});

it("documents exactly the differences that the differential test lets pass", () => {
  const page = readFileSync("docs/network-compatibility.md", "utf8");
  const documented = [...page.matchAll(/^\| `([a-z-]+)` \|/gm)].map(([, id]) => id);
  expect(documented.sort()).toEqual(Object.keys(deliberate).sort());
});
