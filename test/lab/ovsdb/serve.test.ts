import { cpSync, rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { scratchDirectory } from "../../agent-bridge/core-fixtures.ts";
import { Rackwire } from "../../support/rackwire.ts";
import { soon, startSite } from "./attached.ts";

async function serve(...flags) {
  const rackwire = new Rackwire(["--no-demo", ...flags]);
  onTestFinished(() => rackwire.stop());
  return rackwire.start();
}

const addNetwork = async (rackwire) =>
  `neutron-${(await rackwire.ok("POST", "/v2.0/networks", { network: { project_id: "p" } })).network.id}`;

test("an empty, a restored or a report-only control plane leaves a live OVN as it is", async () => {
  const { central, names, written } = await startSite();
  await central.addChassisRow("hv1");
  const backup = scratchDirectory();
  const first = await serve(...central.serveOptions);
  expect(first.process.output()).toContain(`${central.northbound.remote} (attached)`);
  expect((await first.ok("GET", "/v2.0/agents")).agents).toMatchObject([{ host: "hv1", alive: true }]);
  const older = await addNetwork(first);
  await soon(() => names("Logical_Switch")).toEqual([older]);
  await first.kill("SIGTERM");
  cpSync(first.state, backup, { recursive: true });
  let size = written();
  await first.start();
  expect(written()).toBe(size);
  await addNetwork(first);
  await soon(() => names("Logical_Switch")).toHaveLength(2);
  await first.kill("SIGTERM");
  size = written();

  const empty = await serve(...central.serveOptions);
  expect(empty.process.output()).toMatch(/halted: nothing is written.*another deployment/);
  await empty.kill("SIGTERM");

  const watching = await serve(...central.serveOptions, "--ovn-report-only");
  expect(watching.process.output()).toContain("report-only: nothing is written");
  const { differences } = await watching.ok("GET", "/rackwire/v1/ovn/plan");
  expect(differences).toContainEqual({ action: "delete", table: "Logical_Switch", key: older, unit: null });
  await watching.kill("SIGTERM");

  rmSync(first.state, { recursive: true });
  cpSync(backup, first.state, { recursive: true });
  await first.start();
  expect(first.process.output()).toMatch(/halted: nothing is written.*restored from a backup/);
  expect(written()).toBe(size);

  const { database, updates, deletes } = await first.ok("GET", "/rackwire/v1/ovn/plan");
  await first.ok("POST", "/rackwire/v1/ovn/accept", { database, updates, deletes });
  await soon(() => names("Logical_Switch")).toEqual([older]);
});

test("starts while OVN is down, says so, and catches up when it comes", async () => {
  const { central, names } = await startSite();
  await central.northbound.kill();
  const rackwire = await serve(...central.serveOptions);
  expect(rackwire.process.output()).toContain("(not connected yet). Cannot use OVN_Northbound");
  const name = await addNetwork(rackwire);
  await central.northbound.start();
  await soon(() => names("Logical_Switch")).toEqual([name]);
});
