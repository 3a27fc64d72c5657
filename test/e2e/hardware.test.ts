/** What the API does to a machine through its BMC. */
import { createHash } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { scratchDirectory, serve } from "../agent-bridge/core-fixtures.ts";
import { basic, call as rawCall } from "../agent-bridge/simulator/call.ts";
import { ADMIN_PASSWORD } from "../support/rackwire.ts";
import { until, useSite } from "../support/site.ts";

/** The bridge finds a stand-in for ipmitool here. */
const programs = mkdtempSync(`${tmpdir()}/rackwire-`);
vi.stubEnv("PATH", `${programs}:${process.env.PATH}`);
afterAll(() => rmSync(programs, { recursive: true }));

/** The tests that need a quirk come first, and take these machines. */
const quirks = { "sim-1": ["raid-needs-restart", "silent-during-update"], "sim-2": ["power-and-boot-only"] };
const site = useSite({ size: 9, quirks, settings: { automated_clean: false } });
const { rackwire } = site;

beforeAll(() => site.allow({ image_sources: ["127.0.0.1/32", "file:///"] }));

const at = ({ name }, path) => `/v1/nodes/${name}${path}`;
const step = (title, args = {}) => ({ interface: title.split(".")[0], step: title.split(".")[1], args });
const clean = (machine, clean_steps, more = { disable_ramdisk: true }) =>
  rackwire.provision(machine.name, "clean", { clean_steps, ...more });
const CLEANED = { provision_state: "manageable", last_error: null };

/** Sends what is accepted first and run later, and gives the node once that has ended. */
async function operate(machine, method, path, body = undefined) {
  await rackwire.ok(method, at(machine, path), body);
  return until(async () => {
    const node = await site.node(machine);
    return node.reservation === null && node;
  });
}

test("builds RAID and flashes firmware across restarts, and keeps the record true", async () => {
  const machine = await site.prepare([]);
  const logical_disks = [
    { raid_level: "1", size_gb: 100, is_root_volume: true, volume_name: "os" },
    { raid_level: "5", size_gb: "MAX", controller: "RAID1", physical_disks: ["Disk0", "Disk1", "Disk2"] },
  ];
  await rackwire.ok("PUT", at(machine, "/states/raid"), { logical_disks });
  const create = step("raid.create_configuration");
  const built = await clean(
    machine,
    [step("raid.create_configuration", { create_nonroot_volumes: false }), create],
    {},
  );
  expect(built).toMatchObject(CLEANED);
  expect(machine.events).toContain("first-heartbeat");
  expect(built.raid_config.logical_disks).toMatchObject([
    { name: "os", raid_level: "1", size_gb: 100, controller: "RAID1" },
    { raid_level: "5", size_gb: 2000 },
  ]);

  const files = await serve(({ path }) => ({ json: { component: path.slice(1), version: "2.0" } }));
  const settings = ["bmc", "bios"].map((component) => ({ component, url: `${files.url}/${component}` }));
  const after = await clean(machine, [
    step("firmware.update", { settings }),
    step("raid.delete_configuration"),
  ]);
  expect(after).toMatchObject({ ...CLEANED, raid_config: { logical_disks: [] } });
  expect(machine.bmc.volumes).toEqual({});
  const flashed = { initial_version: "1.0.0", current_version: "2.0", last_version_flashed: "2.0" };
  expect((await rackwire.ok("GET", at(machine, "/firmware"))).firmware).toMatchObject([
    { component: "bios", ...flashed },
    { component: "bmc", ...flashed, model: "Simulated BMC" },
    { component: "nic:1", current_version: "1.0.0", last_version_flashed: null },
  ]);
  await rackwire.ok("DELETE", at(machine, ""));
});

test("a node on a BMC with only power and boot deploys, and is told what it lacks", async () => {
  const machine = await site.prepare(["provide", "active"]);
  expect(await rackwire.ok("GET", at(machine, "/bios"))).toEqual({ bios: [] });
  const { last_error } = await operate(machine, "PUT", "/states/secure_boot", { target: true });
  expect(last_error).toMatch(/Failed to change secure_boot to true: .* does not offer secure boot/);
  expect((await rackwire.request("GET", at(machine, "/vmedia"))).status).toBe(400);
});

test("BIOS settings are cached with their registry, checked against it, applied and reset", async () => {
  const machine = await site.prepare([]);
  const setting = async (name) => (await rackwire.ok("GET", at(machine, `/bios/${name}`)))[name];
  expect(await setting("LogicalProc")).toMatchObject({
    value: "Enabled",
    attribute_type: "Enumeration",
    allowable_values: ["Enabled", "Disabled"],
    read_only: false,
    updated_at: null,
  });
  const apply = (values) =>
    step("bios.apply_configuration", {
      settings: Object.entries(values).map(([name, value]) => ({ name, value })),
    });

  expect(await clean(machine, [apply({ BootDelaySeconds: "9", QuietBoot: "False" })], {})).toMatchObject(
    CLEANED,
  );
  expect(machine.bmc.bios).toEqual({ BootDelaySeconds: 9, QuietBoot: false });
  expect([(await setting("QuietBoot")).value, (await setting("LogicalProc")).updated_at]).toEqual([
    "False",
    null,
  ]);
  expect(await clean(machine, [step("bios.factory_reset")])).toMatchObject(CLEANED);
  expect((await setting("BootDelaySeconds")).value).toBe("5");

  const { last_error } = await clean(machine, [
    apply({ BootDelaySeconds: 61, SystemModelName: "x", QuietBoot: true }),
  ]);
  expect(last_error).toContain("invalid value for setting(s): BootDelaySeconds, SystemModelName.");
  expect(machine.bmc.pendingBios).toEqual({});
});

test("the BMC's steps run before, under and after a deployment's agent, and in a servicing", async () => {
  const machine = await site.prepare();
  const files = await serve(({ path }) => ({ json: { component: "bios", version: path.slice(1) } }));
  const flash = (version) =>
    step("firmware.update", { settings: [{ component: "bios", url: `${files.url}/${version}` }] });
  const delay = (value) =>
    step("bios.apply_configuration", { settings: [{ name: "BootDelaySeconds", value }] });
  const raid_config = { logical_disks: [{ raid_level: "1", size_gb: 100, is_root_volume: true }] };
  const ACTIVE = { provision_state: "active", last_error: null };
  const state = async () => {
    await until(() => machine.booted);
    const { bios, firmware, volumes } = machine.bmc;
    const boots = machine.events.splice(0).filter((type) => type === "boot-disk").length;
    return [bios.BootDelaySeconds, firmware.bios, Object.keys(volumes).length, boots];
  };

  const deploy_steps = [
    { ...step("bios.factory_reset"), priority: 120 },
    { ...step("management.clear_secure_boot_keys"), priority: 110 },
    { ...step("raid.apply_configuration", { raid_config }), priority: 90 },
    { ...flash("2.0"), priority: 70 },
    { ...delay(9), priority: 35 },
  ];
  expect(await rackwire.provision(machine.name, "active", { deploy_steps })).toMatchObject(ACTIVE);
  // The instance starts once, and only after it has been given its networks.
  await until(() => machine.booted);
  expect(machine.events.slice(-4)).toEqual(["power-off", "boot-device:disk", "power-on", "boot-disk"]);
  expect([await state(), machine.bmc.secureBootKeys]).toEqual([[9, "2.0", 1, 1], false]);

  const service = (...service_steps) => rackwire.provision(machine.name, "service", { service_steps });
  expect(await service(delay(7), flash("3.0"))).toMatchObject(ACTIVE);
  expect(machine.events).not.toContain("lookup");
  expect((await state()).slice(0, 3)).toEqual([7, "3.0", 1]);
  expect(await service(step("raid.delete_configuration"), delay(6))).toMatchObject(ACTIVE);
  expect(machine.events).toContain("lookup");
  expect(await state()).toEqual([6, "3.0", 0, 1]);
});

test("boot mode, secure boot, NMI and indicators reach the machine", async () => {
  const machine = await site.prepare([], {}, site.takeMachine("uefi"));
  expect(await site.node(machine)).toMatchObject({ boot_mode: "uefi", secure_boot: false, health: "OK" });
  expect(await operate(machine, "PUT", "/states/boot_mode", { target: "bios" })).toMatchObject({
    boot_mode: "bios",
  });
  expect(machine.bootMode).toBe("bios");
  const secure = () => operate(machine, "PUT", "/states/secure_boot", { target: true });
  expect(await secure()).toMatchObject({
    secure_boot: false,
    last_error: expect.stringContaining("requires UEFI"),
  });
  await operate(machine, "PUT", "/states/boot_mode", { target: "uefi" });
  expect(await secure()).toMatchObject({ secure_boot: true, last_error: null });

  await rackwire.ok("PUT", at(machine, "/management/inject_nmi"), {});
  expect(machine.bmc.nmis).toBe(1);
  const { indicators } = await rackwire.ok("GET", at(machine, "/management/indicators"));
  const light = at(
    machine,
    `/management/indicators/${indicators.find(({ component }) => component === "disk").name}`,
  );
  await rackwire.ok("PUT", light, { state: "blinking" });
  expect(await rackwire.ok("GET", light)).toEqual({ state: "blinking" });
  expect((await rackwire.request("PUT", light, { state: "purple" })).status).toBe(400);

  const clock = step("management.set_bmc_clock", { target_datetime: "2099-01-01T00:00:00" });
  expect(await clean(machine, [step("management.clear_secure_boot_keys"), clock])).toMatchObject(CLEANED);
  expect(machine.bmc.secureBootKeys).toBe(false);
  expect(new Date(Date.now() + machine.bmc.clockAheadMs).getUTCFullYear()).toBe(2099);
});

test("virtual media is attached and detached, and its URL's secret shows nowhere", async () => {
  const machine = await site.prepare([]);
  const image_url = "http://127.0.0.1/data.img?signature=hush";
  await operate(machine, "POST", "/vmedia", { device_type: "disk", image_url });
  expect(machine.bmc.usbImage).toBe(image_url);
  expect(await rackwire.ok("GET", at(machine, "/vmedia"))).toEqual([
    { media_types: ["CD", "DVD"], inserted: false, image: null },
    { media_types: ["USBStick", "Floppy"], inserted: true, image: "http://127.0.0.1/data.img?***" },
  ]);
  expect(JSON.stringify(await rackwire.changes(machine.uuid))).not.toContain("hush");
  await operate(machine, "DELETE", "/vmedia?device_types=cdrom");
  expect(machine.bmc.usbImage).toBe(image_url);
  await operate(machine, "POST", "/vendor_passthru?method=eject_vmedia", { boot_device: "usb" });
  expect(machine.bmc.usbImage).toBeUndefined();
});

test("the bridge serves a firmware file to the BMC, once its checksum is right", async () => {
  const machine = await site.prepare([]);
  const [path, image] = [
    `${scratchDirectory()}/nic.bin`,
    JSON.stringify({ component: "nic", version: "3.1" }),
  ];
  writeFileSync(path, image);
  const update = (checksum) =>
    clean(machine, [
      step("management.update_firmware", { firmware_images: [{ url: `file://${path}`, checksum }] }),
    ]);
  expect(await update(createHash("sha1").update(image).digest("hex"))).toMatchObject(CLEANED);
  expect(machine.bmc.firmware.nic).toBe("3.1");
  expect((await update("0".repeat(64))).last_error).toContain("do not match");
});

test("event subscriptions are made, read and deleted through vendor passthru", async () => {
  const machine = await site.enrol();
  const call = (http, method, body = undefined) =>
    rackwire.request(http, at(machine, `/vendor_passthru?method=${method}`), body);
  const wanted = { Destination: "https://events.test/in", HttpHeaders: [{ Authorization: "Bearer hush" }] };
  const { body: made } = await call("POST", "create_subscription", wanted);
  expect(made).toEqual({
    Id: "1",
    Context: "",
    Protocol: "Redfish",
    Destination: wanted.Destination,
    EventTypes: ["Alert"],
  });
  expect((await call("GET", "get_subscription&id=1")).body).toEqual(made);
  // Upstream takes the id in the body, which fetch will not send with GET.
  const headers = {
    ...basic("admin", ADMIN_PASSWORD),
    "Content-Type": "application/json",
    "Content-Length": "10",
  };
  const url = rackwire.url + at(machine, "/vendor_passthru?method=get_subscription");
  expect(
    (
      await rawCall(url, {
        method: "GET",
        headers: { ...headers, "X-OpenStack-Ironic-API-Version": "latest" },
        body: { id: "1" },
      })
    ).body,
  ).toEqual(made);
  expect((await call("GET", "get_all_subscriptions")).body.Members).toHaveLength(1);
  expect((await call("POST", "create_subscription", { ...wanted, EventTypes: ["Rain"] })).status).toBe(400);
  expect((await call("DELETE", "delete_subscription", { id: "../../Systems/1" })).status).toBe(404);
  expect((await call("DELETE", "delete_subscription", { id: 1 })).status).toBe(200);
  expect(machine.bmc.subscriptions).toEqual({});
});

test("IPMI's vendor methods, its send_raw step and NMI reach ipmitool", async () => {
  const script = `#!/bin/sh\necho "$* $IPMI_SCRIPT" | sed 's/.* -E //; s/ $//' >>'${programs}/calls'\necho Chassis Power is off`;
  writeFileSync(`${programs}/ipmitool`, script, { mode: 0o755 });
  const socket = createSocket("udp4").on("message", (data, from) =>
    socket.send(data, from.port, from.address),
  );
  await once(socket.bind(0, "127.0.0.1"), "listening");
  onTestFinished(() => void socket.close());
  const driver_info = { ipmi_address: "127.0.0.1", ipmi_port: socket.address().port };
  const node = await rackwire.enrol({ name: "old", driver: "ipmi", driver_info });
  const method = (name) => `/vendor_passthru?method=${name}`;

  for (const raw_bytes of ["", "0x06", "0x06 0x100", "0x06 0x01 -H other"]) {
    expect((await rackwire.request("POST", at(node, method("send_raw")), { raw_bytes })).status).toBe(400);
  }
  await operate(node, "POST", method("send_raw"), { raw_bytes: "0x06 1 010" });
  await operate(node, "POST", method("bmc_reset"), { warm: "false" });
  await rackwire.ok("PUT", at(node, "/management/inject_nmi"), {});
  await rackwire.provision(node.name, "manage");
  expect(await clean(node, [step("vendor.send_raw", { raw_bytes: "0x30 0x02" })])).toMatchObject(CLEANED);
  const calls = readFileSync(`${programs}/calls`, "utf8").split("\n");
  expect(calls.filter((call) => /raw|reset|diag/.test(call))).toEqual([
    "exec /dev/stdin raw 0x06 0x01 0x08",
    "bmc reset cold",
    "chassis power diag",
    "exec /dev/stdin raw 0x30 0x02",
  ]);
  const held = await clean(node, [
    step("deploy.hold"),
    step("vendor.send_raw", { raw_bytes: "6 0x47 0x70" }),
  ]);
  expect(held.driver_internal_info.clean_steps[1].args).toEqual({ raw_bytes: "******" });
});
