/** Each failure names its cause and what to check, and the node goes on once that is mended. */
import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { Rackwire } from "../support/rackwire.ts";
import { BRIDGE_NAME, until, useSite } from "../support/site.ts";

const site = useSite({ size: 9, settings: { automated_clean: false } });
const { rackwire } = site;

async function expectFailure(machine, verb, provision_state, message) {
  const node = await rackwire.provision(machine.name, verb);
  expect(node).toMatchObject({ provision_state, last_error: expect.stringMatching(message) });
  return node;
}

async function expectSuccess(machine, verb, provision_state) {
  expect(await rackwire.provision(machine.name, verb)).toMatchObject({ provision_state, last_error: null });
}

const bootDevice = ({ name }) => rackwire.request("GET", `/v1/nodes/${name}/management/boot_device`);

test("a wrong BMC password fails verification, a power change and a boot device call", async () => {
  const machine = await site.enrol();
  const message = /rejected the credentials: check redfish_username and redfish_password/;
  await site.patch(machine, "/driver_info/redfish_password", "not-the-password");
  await expectFailure(machine, "manage", "enroll", message);
  expect(await bootDevice(machine)).toMatchObject({ status: 400, error: expect.stringMatching(message) });
  await rackwire.ok("PUT", `/v1/nodes/${machine.name}/states/power`, { target: "power on" });
  expect(await rackwire.settled(machine.name)).toMatchObject({
    power_state: null,
    last_error: expect.stringMatching(message),
  });

  await site.patch(machine, "/driver_info/redfish_password", machine.driverInfo.redfish_password);
  await expectSuccess(machine, "manage", "manageable");
});

test("an unreachable BMC fails verification and a boot device call", async () => {
  const dead = createServer((socket) => socket.resetAndDestroy()).listen(0, "127.0.0.1");
  onTestFinished(() => void dead.close());
  await once(dead, "listening");
  const address = `https://127.0.0.1:${dead.address().port}`;
  const message = new RegExp(`${address} cut the connection. Check the address and port`);
  const [machine, other] = [await site.enrol(), await site.enrol()];
  for (const each of [machine, other]) await site.patch(each, "/driver_info/redfish_address", address);
  await expectFailure(machine, "manage", "enroll", message);
  expect(await bootDevice(other)).toMatchObject({ status: 503, error: expect.stringMatching(message) });

  await site.patch(machine, "/driver_info/redfish_address", machine.driverInfo.redfish_address);
  await expectSuccess(machine, "manage", "manageable");
});

test("a wrong checksum fails a deployment before the machine is touched", async () => {
  const machine = await site.prepare();
  const { sha256 } = site.rack.images.disk;
  await site.patch(machine, "/instance_info/image_checksum", "0".repeat(64));
  const { last_error } = await expectFailure(
    machine,
    "active",
    "deploy failed",
    /cache_image: .*Check .*checksum/,
  );
  expect(last_error).toContain(sha256);
  expect(machine.events).toEqual([]);

  await site.patch(machine, "/instance_info/image_checksum", sha256);
  await expectSuccess(machine, "active", "active");
});

test("a ramdisk that never calls back times out, and the machine is powered off", async () => {
  const machine = await site.prepare();
  machine.fault = "no-boot";
  await site.configure({ ramdisk_callback_timeout_seconds: 1 });
  const message =
    /Timeout reached after 1 s\. The ramdisk never called back\. The (last stage of boot seen|bridge saw no stage).* Check that the /;
  await expectFailure(machine, "active", "deploy failed", message).finally(() =>
    site.configure({ ramdisk_callback_timeout_seconds: null }),
  );
  expect(machine.power).toBe("off");

  machine.fault = undefined;
  await expectSuccess(machine, "active", "active");
});

test("a BMC and an image outside the allow-list are refused, and not contacted", async () => {
  const machine = await site.enrol();
  const { bmc_networks, image_sources } = site.bridge.config.allow;
  const { kernel, ramdisk } = site.rack.images;
  await site.allow({ bmc_networks: [], image_sources: [kernel, ramdisk] });
  await expectFailure(machine, "manage", "enroll", /outside the bridge's allow-list.*allow\.bmc_networks/);

  await site.allow({ bmc_networks });
  await expectSuccess(machine, "manage", "manageable");
  await expectSuccess(machine, "provide", "available");
  site.trace.length = 0;
  await expectFailure(
    machine,
    "active",
    "deploy failed",
    /outside the bridge's allow-list.*allow\.image_sources/,
  );
  expect(site.trace.filter(({ point }) => !point.startsWith("outcome:"))).toEqual([]);

  await site.allow({ image_sources });
  await expectSuccess(machine, "active", "active");
});

test("a failing clean step leaves the machine on, and the node in maintenance", async () => {
  const machine = await site.prepare([], { automated_clean: true });
  machine.fault = "read-only-disk";
  const message = /^Cleaning failed at deploy\.erase_devices_metadata: .*read-only\. Check .*console/;
  expect(await expectFailure(machine, "provide", "clean failed", message)).toMatchObject({
    maintenance: true,
    fault: "clean failure",
    clean_step: { step: "erase_devices_metadata" },
  });
  expect(machine.power).toBe("on");

  machine.fault = undefined;
  await rackwire.ok("DELETE", `/v1/nodes/${machine.name}/maintenance`);
  // As upstream, the error stays on show until work next starts.
  await expectFailure(machine, "manage", "manageable", message);
  await expectSuccess(machine, "provide", "available");
  expect(machine.disk.state).toBe("erased");
});

test("root device hints that match no disk fail a deployment", async () => {
  const machine = await site.prepare(["provide"], { properties: { root_device: { serial: "absent" } } });
  await expectFailure(machine, "active", "deploy failed", /No suitable device .*absent.*Check/);
  await site.patch(machine, "/properties/root_device", { serial: "sim-hdd" });
  await expectSuccess(machine, "active", "active");
});

test("while its bridge is gone a node can be read, and work on it gets 503 and changes nothing", async () => {
  const machine = await site.prepare();
  await site.bridge.kill();
  await until(async () => !(await rackwire.ok("GET", `/rackwire/v1/bridges/${BRIDGE_NAME}`)).connected);
  const before = await site.node(machine);
  const refusal = {
    status: 503,
    error: expect.stringMatching(
      /no bridge .* is connected \(site-a\)\. Check that rackwire-bridge is running/,
    ),
  };
  const put = (what, target) =>
    rackwire.request("PUT", `/v1/nodes/${machine.name}/states/${what}`, { target });
  expect(await put("provision", "active")).toMatchObject(refusal);
  expect(await put("power", "power on")).toMatchObject(refusal);
  expect(await bootDevice(machine)).toMatchObject(refusal);
  expect(await site.node(machine)).toEqual(before);

  await site.bridge.start();
  await expectSuccess(machine, "active", "active");
});

test("with no bridge at all, enrolment gets 503 and says how to make one", async () => {
  const bare = new Rackwire(["--no-bridge"]);
  onTestFinished(() => bare.stop());
  await bare.start();
  expect(await bare.request("POST", "/v1/nodes", { driver: "redfish" })).toMatchObject({
    status: 503,
    error: expect.stringContaining("no bridge is connected. Create one with `rackwire bridge create NAME`"),
  });
});
