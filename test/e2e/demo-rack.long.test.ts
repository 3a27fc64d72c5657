/** `npm start`, where one process holds the control plane, the bridge and the simulated machines. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { liveProcesses } from "../support/process-table.ts";
import { Rackwire } from "../support/rackwire.ts";
import { until } from "../support/site.ts";

test("killed again and again during `rackwire provision`, it deploys the node and leaves no workerd", {
  timeout: 240_000,
}, async () => {
  const rackwire = new Rackwire([]);
  onTestFinished(() => rackwire.stop());
  await rackwire.start();
  const provision = rackwire.launch("provision", "sim-1");
  onTestFinished(() => provision.kill());
  let ended = false;
  void provision.ended.then(() => {
    ended = true;
  });

  // Each start is killed as soon as the command has shown progress.
  const children = [];
  const killedAt = [];
  for (let shown = ""; ; shown = provision.output()) {
    await until(() => ended || provision.output() !== shown);
    if (ended) break;
    children.push(...liveProcesses().filter(({ parent }) => parent === rackwire.process.pid));
    killedAt.push(
      provision
        .output()
        .trimEnd()
        .split(/\s\s+|\n/)
        .at(-1),
    );
    await rackwire.kill("SIGKILL");
    await rackwire.start();
  }

  const { code, output } = await provision.ended;
  expect(output).toContain("sim-1 is active.");
  expect(code).toBe(0);
  expect(killedAt.length).toBeGreaterThanOrEqual(3);
  const node = await rackwire.ok("GET", "/v1/nodes/sim-1");
  expect(node).toMatchObject({ provision_state: "active", last_error: null });
  const [machine] = JSON.parse(readFileSync(join(rackwire.state, "rack.json"), "utf8")).machines;
  expect(machine).toMatchObject({ power: "on", disk: { sha256: node.instance_info.image_checksum } });
  const steps = (await rackwire.changes(node.uuid)).flatMap(({ type, payload }) =>
    type.startsWith("rackwire.node.step.") ? payload.step : [],
  );
  expect(steps.filter((step) => /erase|write_image/.test(step))).toEqual([
    "deploy.erase_devices_metadata",
    "deploy.erase_devices",
    "deploy.write_image",
  ]);

  const typing = rackwire.launch("console", "sim-1", "--wait", "60");
  onTestFinished(() => typing.kill());
  await typing.waitFor(/sim-1# /);
  typing.stdin.end("uname\r");
  await typing.waitFor(/sim-1# uname\r\nRackwire's simulated image/);

  expect(children.filter(({ name }) => name.includes("workerd"))).toHaveLength(killedAt.length);
  const survivors = () => liveProcesses().filter(({ pid }) => children.some((child) => child.pid === pid));
  await expect.poll(survivors, { timeout: 10_000 }).toEqual([]);
  console.log(`Killed rackwire serve ${killedAt.length} times, after: ${killedAt.join(", ")}`);
});
