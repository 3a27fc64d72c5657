import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { apis } from "../../../src/apis.ts";
import { deliberate } from "../../conformance/baremetal/deliberate.ts";
import { operations } from "../../conformance/baremetal/operations.ts";
import { shapeOf } from "../../conformance/differential/dialect.ts";

const { routes } = apis.find((api) => api.service?.type === "baremetal");
const served = routes.map(({ method, path, since = 1 }) => `${shapeOf(`${method} ${path}`)} from 1.${since}`);
const upstream = operations.map(({ line, since }) => `${shapeOf(line)} from 1.${since}`);

it("has a route for each of upstream's operations, from the same version", () => {
  expect(upstream.filter((operation) => !served.includes(operation))).toEqual([]);
});

it("has no route that upstream lacks, but the one at a console's URL", () => {
  expect(served.filter((route) => !upstream.includes(route))).toEqual([
    "GET /v1/nodes/*/states/console/stream from 1.1",
  ]);
});

it("declares no route and no operation twice", () => {
  expect([...new Set(served)]).toEqual(served);
  expect([...new Set(upstream)]).toEqual(upstream);
});

it("documents exactly the differences that the differential test lets pass", () => {
  const page = readFileSync("docs/compatibility.md", "utf8");
  const documented = [...page.matchAll(/^\| `([a-z-]+)` \|/gm)].map(([, id]) => id);
  expect(documented.sort()).toEqual(Object.keys(deliberate).sort());
});
