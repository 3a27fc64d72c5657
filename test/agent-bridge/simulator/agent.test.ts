import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { NODE, startBench, TOKEN, until } from "./bench.ts";

const machineParams = { node: NODE, ports: [] };
const erase = { ...machineParams, step: { interface: "deploy", step: "erase_devices" } };

async function startAgent(options) {
  const bench = await startBench(options);
  await bench.bootAgent();
  return bench;
}

test("the agent heartbeats with its token, and its API wants the same one", async () => {
  const { site, agent } = await startAgent();
  expect(site.heartbeats[0].agent_token).toBe(TOKEN);
  expect((await agent("/v1/status")).status).toBe(200);
  expect((await agent("/v1/commands/")).status).toBe(401);
  expect((await agent("/v1/commands/?agent_token=wrong")).status).toBe(401);
  expect((await agent(`/v1/commands/?agent_token=${TOKEN}`)).body).toEqual({ commands: [] });
});

test("an agent that gets a masked token locks itself down", async () => {
  const { site, machine, bootFrom, reset } = await startBench();
  site.token = "******";
  await bootFrom("Pxe");
  await reset("On");
  await expect.poll(() => machine.agent?.silent).toBe(true);
  expect([machine.agent.port, site.heartbeats]).toEqual([undefined, []]);
});

test("automated cleaning has the real agent's two steps", async () => {
  const { command } = await startAgent();
  const { body } = await command("clean.get_clean_steps", machineParams, false);
  const steps = body.command_result.clean_steps.GenericHardwareManager.filter(({ priority }) => priority > 0);
  expect(steps).toMatchObject([
    { step: "erase_devices", priority: 10 },
    { step: "erase_devices_metadata", priority: 99 },
  ]);
});

test("a second command gets 409 until the first has ended, which brings an early heartbeat", async () => {
  let release: () => void;
  const held = new Promise<void>((resolve) => {
    release = resolve;
  });
  const { machine, site, agent, command } = await startAgent({
    onEvent: ({ type }) => (type === "command-done:erase_devices" ? held : undefined),
  });
  const { body } = await command("clean.execute_clean_step", erase, false);
  expect(body).toMatchObject({ command_name: "execute_clean_step", command_status: "RUNNING" });
  await until(() => machine.disk.state === "erased");
  expect((await command("standby.sync", {})).status).toBe(409);

  release();
  const ended = await agent(`/v1/commands/${body.id}?wait=true&agent_token=${TOKEN}`);
  expect(ended.body.command_status).toBe("SUCCEEDED");
  expect((await command("standby.sync", {})).status).toBe(200);
  await until(() => site.heartbeats.length === 2);
});

test.each([
  ["nope.nope", {}, 404],
  ["clean.nope", {}, 400],
  ["clean.execute_clean_step", machineParams, 400],
])("%s with %j is refused with %i", async (name, params, status) => {
  const { command } = await startAgent();
  expect((await command(name, params)).status).toBe(status);
});

test("writing an image looks the node up again, and stores the config drive", async () => {
  const { rack, machine, site, writeImage } = await startAgent();
  const result = await writeImage({ configdrive: gzipSync("drive").toString("base64") });
  expect(result.command_status).toBe("SUCCEEDED");
  expect(site.requests).toContainEqual(expect.stringContaining(`node_uuid=${NODE.uuid}`));
  expect(machine.disk).toEqual({
    state: "written",
    device: "/dev/sda",
    sha256: rack.images.disk.sha256,
    configDrive: Buffer.from("drive"),
  });
});

test.each([
  [{ name: "/dev/sdb" }, "/dev/sdb"],
  [{ size: ">= 1000" }, "/dev/sdb"],
  [{ size: 480 }, "/dev/sda"],
  [{ rotational: true, model: "<in> hdd" }, "/dev/sdb"],
  [{ serial: "<or> other <or> sim-hdd" }, "/dev/sdb"],
])("the hints %j choose %s", async (hints, device) => {
  const { machine, writeImage } = await startAgent();
  await writeImage({ hints });
  expect(machine.disk.device).toBe(device);
});

test.each([
  ["DeviceNotFound", () => ({ hints: { serial: "absent" } })],
  ["ImageChecksumError", () => ({ sha256: "0".repeat(64) })],
  ["ImageDownloadError", (images) => ({ url: `${images.baseUrl}missing` })],
  ["DeploymentError", () => ({ configdrive: "not gzip" })],
])("a write that fails with %s leaves the disk blank", async (type, wrong) => {
  const { rack, machine, writeImage } = await startAgent();
  const result = await writeImage(wrong(rack.images));
  expect(result).toMatchObject({ command_status: "FAILED", command_error: { type } });
  expect(machine.disk.state).toBe("blank");
});

test("power-off kills the agent", async () => {
  const { machine, reset, agent } = await startAgent();
  await reset("ForceOff");
  expect(machine.running).toBeUndefined();
  await expect(agent("/v1/status")).rejects.toThrow("ECONNREFUSED");
});
