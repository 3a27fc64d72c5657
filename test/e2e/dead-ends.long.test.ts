/** Devices and records that misbehave. Work must end with its cause, and never leave a node locked or unclean. */
import { createHash } from "node:crypto";
import { expect, onTestFinished, test } from "vitest";
import { serveOnLoopback } from "../../agent-bridge/simulator/loopback-server.ts";
import { BridgeProcess } from "../support/bridge-process.ts";
import { BRIDGE_NAME, useSite } from "../support/site.ts";

const site = useSite({ size: 8, settings: { automated_clean: false } });
const { rackwire } = site;

async function serve(answer) {
  const server = await serveOnLoopback({}, async (call) => answer(call));
  onTestFinished(server.stop);
  return server.url;
}

test("a BMC that reports an enormous manufacturer fails verification", async () => {
  const system = { PowerState: "Off", Manufacturer: "x".repeat(2_500_000) };
  const redfish_address = await serve(() => ({ status: 200, body: system }));
  const driver_info = { redfish_address, redfish_system_id: "1" };
  const { uuid } = await rackwire.enrol({ driver: "redfish", driver_info });
  expect(await rackwire.provision(uuid, "manage")).toMatchObject({
    provision_state: "enroll",
    last_error: expect.stringMatching(/system\.get .* larger than .* Check the device/),
  });
});

test("a node that is as large as it may be can still be deployed, and record a failure", async () => {
  const machine = await site.prepare();
  const grow = (path, size) =>
    rackwire.request("PATCH", `/v1/nodes/${machine.name}`, [{ op: "add", path, value: "x".repeat(size) }]);
  await grow("/extra/first", 1_000_000);
  let size = 0;
  for (let more = 2 ** 19; more > 64; more /= 2)
    if ((await grow("/extra/second", size + more)).status === 200) size += more;
  // Enough for the deployment to be accepted.
  await grow("/extra/second", size - 2200);

  expect(await rackwire.provision(machine.name, "active")).toMatchObject({ provision_state: "active" });
  machine.fault = "read-only-disk";
  expect(await rackwire.provision(machine.name, "rebuild")).toMatchObject({
    provision_state: "deploy failed",
    last_error: expect.stringContaining("read-only"),
  });
});

test("the image that was verified is written, even if its checksum file has since gone", async () => {
  const image = Buffer.from("a raw disk");
  const sha256 = createHash("sha256").update(image).digest("hex");
  let expired = false;
  const url = await serve(({ path }) =>
    expired ? { status: 403 } : { status: 200, body: path === "/SUM" ? Buffer.from(sha256) : image },
  );
  await site.allow({ image_sources: [site.rack.images.baseUrl, `${url}/`] });
  const instance_info = { image_source: `${url}/disk.raw`, image_checksum: `${url}/SUM` };
  const machine = await site.prepare(["provide"], { instance_info });
  const hold = site.hold(machine, "boot-script");
  await site.begin(machine, "active");
  await hold.reached();
  expired = true;
  hold.release();
  expect(await rackwire.settled(machine.name)).toMatchObject({ provision_state: "active", last_error: null });
  expect(machine.disk).toMatchObject({ sha256 });
});

test("an undeploy that cannot power the machine off still stops it booting the agent", async () => {
  const machine = await site.waitingMachine();
  const { bmc_networks } = site.bridge.config.allow;
  await site.allow({ bmc_networks: [] });
  onTestFinished(() => site.allow({ bmc_networks }));
  expect(await rackwire.provision(machine.name, "deleted")).toMatchObject({ provision_state: "error" });
  expect(await (await fetch(`${site.bootUrl}/boot/${machine.mac}`)).text()).not.toContain("kernel");
});

test("an agent whose heartbeats are refused is not said never to have called", async () => {
  await site.configure({ ramdisk_callback_timeout_seconds: 4 });
  onTestFinished(() => site.configure({ ramdisk_callback_timeout_seconds: null }));
  const machine = await site.waitingMachine();
  const call = (method, path, body = undefined) =>
    rackwire.request(method, site.bootUrl + path, body, { auth: {}, version: "1.68" });
  const { agent_token } = (await call("GET", `/v1/lookup?addresses=${machine.mac}`)).body.config;
  await call("POST", `/v1/heartbeat/${machine.uuid}`, { agent_token, callback_url: "http://127.0.0.1:9999" });

  expect((await rackwire.settled(machine.name)).last_error).toMatch(/looked its node up.*heartbeat.*TLS/);
  expect(site.bridge.process.output()).toMatch(/refused a ramdisk's call.*heartbeat.*"status":400/);
});

test.for([
  {
    what: "a step that the agent lacks",
    priorities: { "deploy.erase_devices": 0, "deploy.erase_devices_expres": 10 },
    message: /does not offer deploy\.erase_devices_expres.*clean_step_priorities/,
  },
  {
    what: "no step at all",
    priorities: { "deploy.erase_devices": 0, "deploy.erase_devices_metadata": 0 },
    message: /No clean step is enabled.*automated_clean/,
  },
])("cleaning that would run $what does not make the node available", async ({ priorities, message }) => {
  await site.configure({ clean_step_priorities: priorities });
  const machine = await site.prepare([], { automated_clean: true });
  expect(await rackwire.provision(machine.name, "provide")).toMatchObject({
    provision_state: "clean failed",
    power_state: "power off",
    last_error: expect.stringMatching(message),
  });
});

test("revoking a bridge fails work that is on hold", async () => {
  const conductor_group = "held";
  const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name: "held", conductor_group });
  const bridge = new BridgeProcess({ url: rackwire.url, token, hardware_types: ["fake-hardware"] });
  onTestFinished(() => bridge.stop());
  await bridge.start();
  const { uuid } = await rackwire.enrol({ conductor_group });
  await rackwire.provision(uuid, "manage");
  await rackwire.provision(uuid, "clean", { clean_steps: [{ interface: "deploy", step: "hold" }] });

  await rackwire.ok("DELETE", "/rackwire/v1/bridges/held");
  const node = () => rackwire.ok("GET", `/v1/nodes/${uuid}`);
  await expect.poll(node, { timeout: 10_000 }).toMatchObject({
    provision_state: "clean failed",
    last_error: expect.stringContaining("has been revoked"),
  });
});

test("a deployment that needs its config drive while the token is being rotated waits", async () => {
  const machine = await site.prepare();
  const hold = site.hold(machine, "outcome:agent.get-steps");
  await site.begin(machine, "active", { configdrive: { user_data: "after-rotation" } });
  await hold.reached();
  let token: string | undefined;
  site.wiretap.beforeRequest = async (path) => {
    if (path.includes("/config-drives/") && !token)
      ({ token } = await rackwire.ok("PUT", `/rackwire/v1/bridges/${BRIDGE_NAME}/token`));
  };
  hold.release();
  await site.bridge.process.waitFor(/for a config drive|Command failed.*write-image/);

  await site.bridge.kill("SIGTERM");
  site.bridge.config.token = token;
  await site.bridge.start();
  expect(await rackwire.settled(machine.name)).toMatchObject({ provision_state: "active", last_error: null });
});

test("a power change that fails leaves no command running on the bridge", async () => {
  const driver_info = { redfish_address: await serve(() => ({ status: 404 })) };
  const node = await rackwire.enrol({ driver: "redfish", driver_info });
  await rackwire.ok("PUT", `/v1/nodes/${node.uuid}/states/power`, { target: "rebooting" });
  expect((await rackwire.settled(node.uuid)).last_error).toContain("HTTP 404");
  expect(await site.finishedSteps(node)).toEqual(["deploy.cancel_commands"]);
});
