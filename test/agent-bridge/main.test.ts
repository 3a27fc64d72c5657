import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { mockRedfish } from "./bmc/mock-redfish.ts";
import { eventually, NODE, scratchDirectory } from "./core-fixtures.ts";
import { mockControlPlane, TOKEN } from "./mock-control-plane.ts";

async function setUp() {
  const plane = await mockControlPlane();
  const directory = scratchDirectory();
  const path = `${directory}/bridge.toml`;
  writeFileSync(
    path,
    `url = "${plane.url}"\ntoken = "${TOKEN}"\nstate_dir = "state"\n[allow]\nbmc_networks = ["127.0.0.1"]\n`,
  );
  function launch(...options) {
    const child = spawn(process.execPath, [
      "--import",
      "tsx",
      "agent-bridge/main.ts",
      "--config",
      path,
      ...options,
    ]);
    onTestFinished(() => void child.kill("SIGKILL"));
    let output = "";
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (data) => {
        output += data;
      });
    }
    return { child, ended: once(child, "close").then(([code]) => ({ code, output })) };
  }
  return { plane, directory, launch, reports: () => expect.poll(() => plane.seen.reports, eventually) };
}

test("--check prints the config without the token, and dials nothing", async () => {
  const { plane, launch } = await setUp();
  const { code, output } = await launch("--check").ended;
  expect([code, plane.seen.dials]).toEqual([0, 0]);
  expect(output).toContain('token = "***"');
});

test("a reboot cut by SIGKILL ends after the restart, with the machine cycled once", async () => {
  const { plane, directory, launch, reports } = await setUp();
  const redfish = await mockRedfish(({ body }, machine) => {
    if (!body.includes('"On"') || first.child.killed) return undefined;
    machine.PowerState = "On";
    first.child.kill("SIGKILL");
    return { status: 204 };
  });
  redfish.machine.PowerState = "On";
  const reboot = { name: "power.set", args: { bmc: redfish.bmc, target: "reboot", timeoutSeconds: 30 } };

  const first = launch();
  await reports().toEqual([{ type: "connected" }]);
  expect(plane.seen.hellos[0]).toMatchObject({ protocol: 1, hardwareTypes: ["redfish", "idrac", "ipmi"] });
  expect(await launch().ended).toEqual({
    code: 1,
    output: expect.stringContaining("another bridge is using"),
  });
  expect(await plane.command({ ...reboot, waitMs: 0 })).toEqual({ status: "running" });
  await first.ended;

  const second = launch();
  await reports().toHaveLength(2);
  await plane.command({ ...reboot, waitMs: 0 });
  await reports().toContainEqual({ type: "finished", node: NODE });
  expect(await plane.command(reboot)).toEqual({ status: "done", value: { power: "on" } });
  expect(redfish.resets()).toEqual(["ForceOff", "On"]);

  second.child.kill("SIGTERM");
  const { code, output } = await second.ended;
  expect(code).toBe(0);
  expect(redfish.requests.at(-1).method).toBe("DELETE");
  expect(output + readFileSync(`${directory}/state/journal.jsonl`)).not.toContain("s3cret");
});
