/** What works, and what stays, on the site alone. */
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "vitest";
import { WebSocket } from "ws";
import { RosterPath } from "../../src/bridges/protocol/roster.ts";
import { UplinkPath } from "../../src/bridges/protocol/uplink.ts";
import { eventsOf, onSite, ownFleet } from "../support/fleet.ts";
import { ownSite, until } from "../support/site.ts";

const settings = { automated_clean: false, power_sync_interval_seconds: 1 };
const options = { concurrent: true, timeout: 120_000 };

const everythingIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .flatMap((path) => (statSync(path).isFile() ? readFileSync(path, "latin1") : []))
    .join();

test(
  "with the WAN down an operator controls power, across a restart, and the record learns it once",
  options,
  async (context) => {
    const { expect } = context;
    const {
      site,
      bridges: [bridge],
    } = await ownFleet(context, ["a"], { size: 3, settings });
    const [machine, witness] = [await site.prepare([]), await site.prepare([])];
    const run = (...args) => onSite(bridge, ...args).ended;
    const alwaysOn = await site.prepare([], { disable_power_off: true });
    await until(async () => /sim-3 .* manageable +off/.test((await run("nodes")).stdout));
    await bridge.cut();
    const restart = async () => {
      await bridge.kill();
      bridge.process = onSite(bridge);
      await bridge.process.waitFor(/Started/);
    };

    await restart();
    expect(await run("power", machine.name)).toMatchObject({ code: 0, stdout: "power off\n" });
    expect(await run("power", machine.uuid, "on")).toMatchObject({ code: 0, stdout: "power on\n" });
    expect(await run("power", alwaysOn.name, "off")).toMatchObject({
      code: 1,
      output: expect.stringContaining("has disable_power_off"),
    });
    expect(await run("power", "nobody", "on")).toMatchObject({
      code: 1,
      output: expect.stringContaining("knows no node"),
    });
    expect(await run("console", machine.name)).toMatchObject({
      code: 1,
      output: expect.stringContaining("ipmi_address"),
    });
    await bridge.kill();
    expect(await run("nodes")).toMatchObject({
      code: 1,
      output: expect.stringContaining("Cannot reach a running bridge"),
    });
    const actions = JSON.parse(readFileSync(join(bridge.state, "site/actions.json"), "utf8"));
    await restart();
    expect((await run("nodes")).stdout).toMatch(/sim-1 .* on\n/);
    expect(statSync(join(bridge.state, "site")).mode & 0o777).toBe(0o700);
    expect(everythingIn(bridge.state)).not.toContain(machine.driverInfo.redfish_password);

    await bridge.mend();
    await witness.setPower("on");
    await until(async () => witness.power === "off" && (await site.node(machine)).power_state === "power on");
    // As if the answer to the first delivery had been lost.
    const auth = { Authorization: `Bearer ${bridge.config.token}` };
    await site.rackwire.ok("POST", RosterPath.actions, { actions, now: Date.now() }, { auth });
    expect(await eventsOf(site, machine, "on_site")).toEqual([
      expect.stringMatching(/^On site, operator asked for power on through bridge a at \S+\.$/),
      expect.stringMatching(/opened the serial console .* It failed: /),
    ]);
    expect(machine.events.filter((type) => type.startsWith("power"))).toEqual(["power-on"]);
  },
);

test(
  "the bridge that polls a machine does not undo what was done through one that is cut off",
  options,
  async (context) => {
    const {
      site,
      bridges: [cutOff],
    } = await ownFleet(context, ["a", "b"], { settings });
    const machine = await site.prepare([]);
    await until(async () => (await onSite(cutOff, "nodes").ended).stdout.includes(machine.name));
    await cutOff.cut();
    await onSite(cutOff, "power", machine.name, "on").ended;
    await until(async () => (await site.node(machine)).power_state === "power on");
    context.expect(machine.power).toBe("on");
    context
      .expect(await eventsOf(site, machine, "monitoring"))
      .toEqual([context.expect.stringContaining("bridge a is away")]);
  },
);

test(
  "a node may name a credential, which goes only where it is bound and never to the control plane",
  options,
  async (context) => {
    const { expect } = context;
    const site = await ownSite(context, { settings });
    const [machine] = site.rack.machines;
    const { redfish_password: password, redfish_username: username, ...rest } = machine.driverInfo;
    writeFileSync(join(dirname(site.bridge.state), "password"), `${password}\r\n`);
    const held = (network) => ({ username, password_file: "password", networks: [network] });
    site.bridge.config.credentials = { rack: held("127.0.0.1"), elsewhere: held("127.0.0.2") };
    await site.allow({});
    await site.enrol(machine, { driver_info: rest });
    const manageWith = async (name) => {
      await site.patch(machine, "/driver_info/redfish_credential", name);
      return site.rackwire.provision(machine.name, "manage");
    };

    expect((await manageWith("constructor")).last_error).toContain("holds no credential named constructor");
    expect(await manageWith("rack")).toMatchObject({
      provision_state: "manageable",
      power_state: "power off",
    });
    // The session that the other credential opened must not serve this one.
    await site.patch(machine, "/driver_info/redfish_credential", "elsewhere");
    const readBootDevice = () =>
      site.rackwire.request("GET", `/v1/nodes/${machine.name}/management/boot_device`);
    expect((await readBootDevice()).error).toContain("elsewhere may not be sent to the BMC at 127.0.0.1");
    expect(everythingIn(site.rackwire.state) + everythingIn(site.bridge.state)).not.toContain(password);

    await site.bridge.kill();
    const headers = { Authorization: `Bearer ${site.bridge.config.token}` };
    const older = new WebSocket(site.rackwire.url + UplinkPath.tunnel, { headers });
    context.onTestFinished(() => older.terminate());
    older.on("open", () =>
      older.send(JSON.stringify({ type: "hello", protocol: 1, software: "0", hardwareTypes: ["redfish"] })),
    );
    await new Promise((resolve) => older.once("message", resolve));
    expect((await readBootDevice()).error).toContain("too old to hold credentials");
    await site.patch(machine, "/driver_info/redfish_password", "other");
    expect((await readBootDevice()).error).toContain("both redfish_password and redfish_credential");
  },
);
