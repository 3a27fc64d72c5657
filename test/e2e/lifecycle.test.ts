import { gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { buildIso } from "../../agent-bridge/images/iso9660.ts";
import { serveOnLoopback } from "../../agent-bridge/simulator/loopback-server.ts";
import { until, useSite } from "../support/site.ts";

const site = useSite({ size: 24 });
const { rackwire } = site;

const booted = (machine) => until(() => machine.booted);
const count = (machine, type) => machine.events.filter((each) => each === type).length;
const commands = (machine) => machine.events.flatMap((type) => /^command:(.*)/.exec(type)?.[1] ?? []);
const ISO = buildIso("config-2", { "openstack/latest/user_data": "ready-made" });
const UNCLEANED = { automated_clean: false };

test.each(["uefi", "bios"])("a %s machine is enrolled, cleaned, deployed and undeployed", async (mode) => {
  const machine = await site.enrol(site.takeMachine(mode));
  const provision = (target, more) => rackwire.provision(machine.name, target, more);

  expect(await provision("manage")).toMatchObject({
    provision_state: "manageable",
    power_state: "power off",
    boot_mode: mode,
    properties: { vendor: "Rackwire simulator" },
  });
  expect(await provision("provide")).toMatchObject({ provision_state: "available", clean_step: {} });
  expect(commands(machine)).toEqual(["get_clean_steps", "erase_devices_metadata", "erase_devices", "sync"]);
  expect(machine).toMatchObject({ power: "off", disk: { state: "erased" } });

  expect(await provision("active", { configdrive: { user_data: `marker-${mode}` } })).toMatchObject({
    provision_state: "active",
    power_state: "power on",
    last_error: null,
    deploy_step: {},
  });
  const disk = await booted(machine);
  expect(disk).toMatchObject({ sha256: site.rack.images.disk.sha256, device: "/dev/sda" });
  expect(disk.configDrive.toString()).toContain(`marker-${mode}`);
  expect(disk.configDrive.toString()).toContain(machine.uuid);
  expect(machine.bootMode).toBe(mode);
  expect(count(machine, "command:install_bootloader")).toBe(mode === "uefi" ? 1 : 0);

  const undeployed = await provision("deleted");
  expect(undeployed).toMatchObject({ provision_state: "available", power_state: "power off" });
  expect(undeployed.instance_info).toEqual({});
  expect(machine).toMatchObject({ power: "off", disk: { state: "erased" } });
});

test("a config drive that is given as an image reaches the disk unchanged", async () => {
  const machine = await site.prepare(["provide"], UNCLEANED);
  await rackwire.provision(machine.name, "active", { configdrive: gzipSync(ISO).toString("base64") });
  expect((await booted(machine)).configDrive.equals(ISO)).toBe(true);
});

test("a config drive that is given as a URL is fetched by the bridge", async () => {
  const server = await serveOnLoopback({}, async () => ({ status: 200, body: gzipSync(ISO) }));
  onTestFinished(server.stop);
  await site.allow({ image_sources: [site.rack.images.baseUrl, `${server.url}/`] });
  const machine = await site.prepare(["provide"], UNCLEANED);
  await rackwire.provision(machine.name, "active", { configdrive: `${server.url}/drive.gz` });
  expect((await booted(machine)).configDrive.equals(ISO)).toBe(true);
});

test("root device hints choose the disk, and the instance's come before the node's", async () => {
  const properties = { root_device: { size: ">= 1000" } };
  const machine = await site.prepare(["provide", "active"], { ...UNCLEANED, properties });
  expect((await booted(machine)).device).toBe("/dev/sdb");
  await site.patch(machine, "/instance_info/root_device", { serial: "sim-ssd" });
  await rackwire.provision(machine.name, "rebuild");
  expect((await booted(machine)).device).toBe("/dev/sda");
});

test("a rebuild writes the image again, and keeps the config drive", async () => {
  const machine = await site.prepare(["provide"], UNCLEANED);
  await rackwire.provision(machine.name, "active", { configdrive: { user_data: "kept-marker" } });
  expect(await rackwire.provision(machine.name, "rebuild")).toMatchObject({ provision_state: "active" });
  expect(count(machine, "command-done:write_image")).toBe(2);
  expect((await booted(machine)).configDrive.toString()).toContain("kept-marker");
});

test("a rebuild with a wrong checksum leaves the running machine alone", async () => {
  const machine = await site.prepare(["provide", "active"], UNCLEANED);
  await booted(machine);
  const before = [...machine.events];
  await site.patch(machine, "/instance_info/image_checksum", "0".repeat(64));
  expect(await rackwire.provision(machine.name, "rebuild")).toMatchObject({
    provision_state: "deploy failed",
    power_state: "power on",
  });
  expect(machine.events).toEqual(before);
  expect(machine.running).toBe("image");
});

test("fifty concurrent requests to deploy a node start exactly one deployment", async () => {
  const machine = await site.prepare(["provide"], UNCLEANED);
  const path = `/v1/nodes/${machine.name}/states/provision`;
  const ask = (_, index) =>
    rackwire.request("PUT", path, { target: "active", configdrive: { user_data: `request-${index}.` } });
  const statuses = (await Promise.all(Array.from({ length: 50 }, ask))).map(({ status }) => status);

  // 409 while the node is locked; 400 in a state that cannot be deployed from.
  expect(statuses.filter((status) => status !== 409 && status !== 400)).toEqual([202]);
  expect(await rackwire.settled(machine.name)).toMatchObject({ provision_state: "active" });
  const changes = await rackwire.changes(machine.uuid);
  expect(changes.filter(({ payload }) => payload.event === "deploy")).toHaveLength(1);
  expect(count(machine, "command:write_image")).toBe(1);
  expect((await booted(machine)).configDrive.toString()).toContain(`request-${statuses.indexOf(202)}.`);
});

test("each power target reaches the BMC", async () => {
  const machine = await site.prepare([]);
  machine.fault = "no-boot";
  for (const [target, power, events] of [
    ["power on", "on", ["power-on"]],
    ["power on", "on", []],
    ["rebooting", "on", ["power-off", "power-on"]],
    ["soft rebooting", "on", ["power-off", "power-on"]],
    ["soft power off", "off", ["power-off"]],
    ["rebooting", "on", ["power-on"]],
    ["power off", "off", ["power-off"]],
  ]) {
    const seen = machine.events.length;
    await rackwire.ok("PUT", `/v1/nodes/${machine.name}/states/power`, { target });
    expect(await rackwire.settled(machine.name)).toMatchObject({ power_state: `power ${power}` });
    expect(machine.events.slice(seen).filter((type) => type.startsWith("power"))).toEqual(events);
  }
});

test("the boot device is set on the BMC, and read from it", async () => {
  const machine = await site.prepare([]);
  const path = `/v1/nodes/${machine.name}/management/boot_device`;
  const { supported_boot_devices } = await rackwire.ok("GET", `${path}/supported`);
  expect(supported_boot_devices).toEqual(["pxe", "disk", "cdrom", "bios", "uefihttp"]);
  for (const wanted of [
    { boot_device: "cdrom", persistent: false },
    { boot_device: "disk", persistent: true },
  ]) {
    await rackwire.ok("PUT", path, wanted);
    expect(await rackwire.ok("GET", path)).toEqual(wanted);
  }
  expect(machine.events).toEqual(["boot-device:cdrom", "boot-device:disk"]);
});

describe("work that waits on the agent", () => {
  /** The step stays unfinished for as long as the test lasts. */
  async function stuckAt(step, machine, target) {
    const hold = site.hold(machine, `command-done:${step}`);
    onTestFinished(hold.release);
    await site.begin(machine, target);
    await hold.reached();
  }

  test("cleaning can be aborted, and done again", async () => {
    const machine = await site.prepare([]);
    await stuckAt("erase_devices_metadata", machine, "provide");
    expect(await site.node(machine)).toMatchObject({
      provision_state: "clean wait",
      clean_step: { step: "erase_devices_metadata" },
    });
    expect(await rackwire.provision(machine.name, "abort")).toMatchObject({
      provision_state: "clean failed",
      maintenance: false,
      last_error: "Cleaning was aborted by request during deploy.erase_devices_metadata.",
    });
    expect(commands(machine)).not.toContain("erase_devices");
    await rackwire.provision(machine.name, "manage");
    expect(await rackwire.provision(machine.name, "provide")).toMatchObject({ provision_state: "available" });
  });

  test("a deployment can be aborted, and done again", async () => {
    const machine = await site.prepare(["provide"], UNCLEANED);
    await stuckAt("write_image", machine, "active");
    expect(await rackwire.provision(machine.name, "abort")).toMatchObject({
      provision_state: "deploy failed",
      power_state: "power off",
      last_error: "Deployment was aborted by request during deploy.write_image.",
    });
    expect(machine.power).toBe("off");
    expect(await rackwire.provision(machine.name, "active")).toMatchObject({ provision_state: "active" });
  });

  test("a node can be undeployed from wait call-back", async () => {
    const machine = await site.prepare();
    await stuckAt("write_image", machine, "active");
    expect(await site.node(machine)).toMatchObject({ provision_state: "wait call-back" });
    expect(await rackwire.provision(machine.name, "deleted")).toMatchObject({
      provision_state: "available",
      last_error: null,
    });
    expect(machine).toMatchObject({ power: "off", disk: { state: "erased" } });
    expect(machine.events).not.toContain("boot-disk");
  });
});

test("with a node's automated_clean off, neither provide nor undeploy touches its disk", async () => {
  const machine = await site.prepare(["provide"], UNCLEANED);
  expect(machine.events).toEqual([]);
  await rackwire.provision(machine.name, "active");
  expect(await rackwire.provision(machine.name, "deleted")).toMatchObject({ provision_state: "available" });
  expect(machine).toMatchObject({ power: "off", disk: { state: "written" } });
});
