/** Prometheus's own checker reads a site that has done some of everything, so that every metric has samples. */
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually } from "../../agent-bridge/core-fixtures.ts";
import { useMonitoredSite } from "../../support/monitoring.ts";
import { until } from "../../support/site.ts";
import { CHECKOUT } from "../layout.ts";
import { startCentral } from "../ovn/central.ts";
import { findPromtool } from "./promtool.ts";

const ACCEPTED = { status: 0, output: "" };
const DOC = readFileSync(join(CHECKOUT, "docs/monitoring.md"), "utf8");
const site = useMonitoredSite();
const { rackwire } = site;
let program;
let central;

function promtool(args, input = "") {
  const { status, stdout, stderr } = spawnSync(program, args, { input, encoding: "utf8" });
  return { status, output: stdout + stderr };
}

const namesIn = ({ text }) => [...text.matchAll(/^# TYPE (rackwire_\w+)/gm)].map(([, name]) => name);
const ovnState = async () =>
  (await site.scrape()).all("rackwire_ovn_state").find(({ value }) => value).labels.state;

beforeAll(async () => {
  program = findPromtool();
  central = await startCentral({ withNorthd: false });
  await site.bridge.kill("SIGTERM");
  site.bridge.config.ovn = { northbound: central.northbound.remote, southbound: central.southbound.remote };
  await site.bridge.start();
  await site.prepare([]);
  await site.cluster.create("web1");
  const url = new URL("/nowhere", site.metricsUrl).href;
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { webhook_destinations: [url] });
  await rackwire.ok("POST", "/rackwire/v1/webhooks", { name: '"}\\ <é>', url });
  await until(async () => (await ovnState()) === "writing");
});
afterAll(() => central?.stop());

test("promtool rejects what is wrong, so its silence means something", () => {
  expect(promtool(["check", "metrics"], "# TYPE calls counter\ncalls 1\n").status).not.toBe(0);
});

test.each(["scrape", "scrapeBridge"])(
  "promtool accepts what %s gives, and the doc has every metric",
  async (which) => {
    const seen = await site[which]();
    expect(promtool(["check", "metrics"], seen.text)).toEqual(ACCEPTED);
    const names = namesIn(seen);
    expect(names.filter((name) => !seen.samples.some((each) => each.name.startsWith(name)))).toEqual([]);
    expect(names.filter((name) => !DOC.includes(`\`${name}\``))).toEqual([]);
  },
);

test("promtool accepts the doc's scrape config and alert rules, which name only metrics that exist", async () => {
  const [config, rules] = [...DOC.matchAll(/```yaml\n([^`]*)```/g)].map(([, text], at) => {
    const path = join(rackwire.state, `${at}.yaml`);
    writeFileSync(path, text);
    return { path, text };
  });
  expect(promtool(["check", "config", "--syntax-only", config.path])).toMatchObject({ status: 0 });
  expect(promtool(["check", "rules", rules.path])).toMatchObject({ status: 0 });
  const samples = [...(await site.scrape()).samples, ...(await site.scrapeBridge()).samples];
  const known = new Set(samples.map(({ name }) => name));
  expect(rules.text.match(/rackwire_\w+/g).filter((name) => !known.has(name))).toEqual([]);
});

test("OVN's lag is zero when it is in step, grows while its database stalls, and is unknown once that is gone", async () => {
  const lag = async () => (await site.scrape()).all("rackwire_ovn_lag_entries").map(({ value }) => value);
  await expect.poll(lag, eventually).toEqual([0]);
  expect((await site.scrapeBridge()).sum("rackwire_bridge_ovn_state", { state: "writing" })).toBe(1);

  process.kill(central.northbound.pid, "SIGSTOP");
  await rackwire.ok("POST", "/v2.0/networks", { network: { name: "late", project_id: "lab" } });
  const stalled = await site.scrape().finally(() => process.kill(central.northbound.pid, "SIGCONT"));
  expect(stalled.sum("rackwire_ovn_lag_entries")).toBeGreaterThan(0);
  expect(stalled.sum("rackwire_ovn_lag_seconds")).toBeGreaterThan(0);
  await expect.poll(lag, eventually).toEqual([0]);

  await central.northbound.kill();
  await expect.poll(ovnState, eventually).toBe("connecting");
  expect(await lag()).toEqual([]);
});
