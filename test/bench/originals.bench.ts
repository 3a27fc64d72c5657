/** The same work against Rackwire and against the real Ironic, Neutron and Ganeti. It needs root on Debian. */
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { debianRoot } from "../conformance/debian-root.ts";
import { runContained } from "../lab/containment.ts";
import { CHECKOUT, labLayout } from "../lab/layout.ts";
import { percentile, printTable, report, rounded } from "./figures.ts";
import ganeti from "./originals/ganeti.ts";
import ironic from "./originals/ironic.ts";
import neutron from "./originals/neutron.ts";

const ORIGINALS = { ironic, neutron, ganeti };
const LEAST_RATIO = 5;
const layout = labLayout(process.env.RACKWIRE_LAB_DIR || undefined);

async function figuresOf(part) {
  const packages = Object.values(ORIGINALS).flatMap((original) => original.packages);
  const root = await debianRoot(layout, packages);
  const folder = join(layout.root, "bench", part);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const job = JSON.stringify({ part, root, folder, programs: inject("buildDirectory") });
  const script = join(CHECKOUT, "test/bench/originals/contained.ts");
  expect(await runContained(["unshare", "--net"], script, [job]), `See the logs in ${folder}.`).toBe(0);
  return JSON.parse(readFileSync(join(folder, "figures.json"), "utf8"));
}

const geometricMean = (values) =>
  Math.exp(values.reduce((sum, each) => sum + Math.log(each), 0) / values.length);

const summarise = ({ clients, runs }, { samples, elapsed }) => ({
  ms: clients ? elapsed / runs : percentile(samples, 50),
  tail: percentile(samples, 99),
});

test("start", async () => {
  const starts = await figuresOf("start");
  const median = (name) =>
    percentile(
      starts.map((start) => start[name]),
      50,
    );
  report("Rackwire", [
    { name: "First start, until ready", value: median("seconds"), unit: "s", target: 3 },
    { name: "Idle memory (PSS)", value: median("mb"), unit: "MB", target: 400 },
  ]);
});

test.for(Object.keys(ORIGINALS))("%s", async (part) => {
  const { name, workloads, targetRatio } = ORIGINALS[part];
  const { start, workloads: timed } = await figuresOf(part);
  const rows = workloads.map((workload, at) => {
    const [theirs, ours] = timed[at].map((timing) => summarise(workload, timing));
    return { ...workload, theirs, ours, ratio: theirs.ms / ours.ms };
  });
  const mean = geometricMean(rows.filter((row) => !row.aside).map((row) => row.ratio));
  const shown = ({ ms, tail }) => `${rounded(ms)} (${rounded(tail)})`;
  printTable(
    `${name} starts in ${rounded(start.seconds)} s and idles in ${rounded(start.mb)} MB`,
    ["Workload", `${name}, ms (99th percentile)`, "Rackwire", "Ratio"],
    [
      ...rows.map((row) => [
        row.aside ? `${row.name} (not in the mean)` : row.name,
        shown(row.theirs),
        shown(row.ours),
        rounded(row.ratio),
      ]),
      ["Geometric mean", "", "", rounded(mean)],
    ],
  );
  expect.soft(mean, "Geometric mean").toBeGreaterThanOrEqual(targetRatio);
  for (const row of rows) expect.soft(row.ratio, row.name).toBeGreaterThanOrEqual(LEAST_RATIO);
});
