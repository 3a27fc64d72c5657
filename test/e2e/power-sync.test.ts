import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { RosterPath } from "../../src/bridges/protocol/roster.ts";
import { eventsOf } from "../support/fleet.ts";
import { until, useSite } from "../support/site.ts";

const settings = { automated_clean: false, power_sync_interval_seconds: 1, power_sync_max_retries: 1 };
const site = useSite({ size: 8, settings });

const asBridge = (path, body) =>
  site.rackwire.request("POST", path, body, {
    auth: { Authorization: `Bearer ${site.bridge.config.token}` },
  });
const nodeOnce = (machine, isReady) =>
  until(async () => {
    const node = await site.node(machine);
    return isReady(node) && node;
  });

describe.concurrent("with the recorded state forced", () => {
  test("a machine that somebody switched on is switched off again, and its history says so", async () => {
    const machine = await site.prepare([]);
    await machine.setPower("on");
    await until(() => machine.power === "off");
    expect(await site.node(machine)).toMatchObject({ power_state: "power off", maintenance: false });
    expect(await eventsOf(site, machine, "monitoring")).toEqual([
      "Power sync found power on, and is restoring power off.",
    ]);
  });

  test("a BMC that keeps failing puts its node in maintenance, and the node recovers with it", async () => {
    const machine = await site.prepare([]);
    await site.patch(machine, "/driver_info/redfish_password", "wrong");
    expect(await nodeOnce(machine, (node) => node.maintenance)).toMatchObject({
      fault: "power failure",
      power_state: null,
      last_error: expect.stringMatching(/2 times in a row: .*rejected the credentials/),
    });
    await machine.setPower("on");
    await site.patch(machine, "/driver_info/redfish_password", machine.driverInfo.redfish_password);
    expect(await nodeOnce(machine, (node) => !node.maintenance)).toMatchObject({
      fault: null,
      maintenance_reason: null,
      last_error: null,
      power_state: "power on",
    });
  });

  test("a machine that will not stay in its state ends in maintenance, with the state that was found", async () => {
    const machine = await site.prepare([]);
    machine.getPower = async () => "on";
    machine.setPower = () => Promise.reject(new Error("stuck"));
    const isFault = ({ type, payload }) => type.endsWith("maintenance_set.end") && payload.maintenance;
    const { payload } = await until(async () => (await site.rackwire.changes(machine.uuid)).find(isFault));
    expect(payload).toMatchObject({
      power_state: "power on",
      last_error: expect.stringContaining("in place of power off"),
    });
  });

  test("a node in an operator's maintenance, or only enrolled, is left alone", async () => {
    const [resting, enrolled, witness] = [await site.prepare([]), await site.enrol(), await site.prepare([])];
    await site.rackwire.ok("PUT", `/v1/nodes/${resting.name}/maintenance`, { reason: "repair" });
    for (const machine of [resting, enrolled, witness]) await machine.setPower("on");
    await until(() => witness.power === "off");
    expect([resting.power, enrolled.power]).toEqual(["on", "on"]);
    expect(await site.node(resting)).toMatchObject({ maintenance: true, power_state: "power off" });
    expect(await site.node(enrolled)).toMatchObject({ power_state: null });
  });

  test("a reading from before a power change does not count", async () => {
    const machine = await site.prepare([]);
    const { nodes } = (await asBridge(RosterPath.pages, {})).body;
    const { revision } = nodes.find(({ uuid }) => uuid === machine.uuid);
    await site.rackwire.ok("PUT", `/v1/nodes/${machine.name}/states/power`, { target: "power on" });
    await site.rackwire.settled(machine.name);
    const readings = [machine.uuid, randomUUID()].map((node) => ({
      node,
      revision,
      found: { power: "off" },
      misses: 9,
    }));
    expect((await asBridge(RosterPath.readings, { readings })).body).toEqual({
      restore: [],
      outdated: [{ node: machine.uuid, revision: expect.any(Number) }],
    });
    expect(await site.node(machine)).toMatchObject({ power_state: "power on", maintenance: false });
  });
});

test("a bridge that has caught up is told only what has changed", async () => {
  const enrol = () => site.rackwire.enrol({ driver: "ipmi", driver_info: { ipmi_address: "127.0.0.1" } });
  const leaving = await enrol();
  const { cursor, restarts } = (await asBridge(RosterPath.pages, {})).body;
  const arriving = await enrol();
  await site.rackwire.ok("DELETE", `/v1/nodes/${leaving.uuid}`);
  const next = (await asBridge(RosterPath.pages, { cursor })).body;
  expect([restarts, next.restarts, next.gone]).toEqual([true, false, [leaving.uuid]]);
  expect(next.nodes.filter(({ bmc }) => bmc.protocol === "ipmi")).toMatchObject([
    { uuid: arriving.uuid, watch: null },
  ]);
  const lost = { ...cursor, sequence: cursor.sequence + 1e6 };
  expect((await asBridge(RosterPath.pages, { cursor: lost })).body.restarts).toBe(true);
});

test("a bridge of another conductor group learns nothing, and changes nothing", async () => {
  const [{ uuid: node, revision }] = (await asBridge(RosterPath.pages, {})).body.nodes;
  const { token } = await site.rackwire.ok("POST", "/rackwire/v1/bridges", {
    name: "far",
    conductor_group: "far",
  });
  const post = (path, body) =>
    site.rackwire.ok("POST", path, body, { auth: { Authorization: `Bearer ${token}` } });
  const actions = [{ id: randomUUID(), node, action: "on", operator: "x", at: Date.now(), power: "on" }];
  await post(RosterPath.actions, { actions, now: Date.now() });
  await post(RosterPath.readings, { readings: [{ node, revision, found: { cause: "forged" }, misses: 9 }] });
  expect((await post(RosterPath.pages, {})).nodes).toEqual([]);
  expect((await site.rackwire.changes(node)).filter(({ actor }) => actor === "bridge:far")).toEqual([]);
});

test("with power_sync_force off, the record follows the machine", async () => {
  const [machine] = await Promise.all([site.prepare([]), site.configure({ power_sync_force: false })]);
  await machine.setPower("on");
  await nodeOnce(machine, (node) => node.power_state === "power on");
  expect(machine.power).toBe("on");
  expect((await site.rackwire.changes(machine.uuid)).at(-1)).toMatchObject({
    type: "baremetal.node.power_state_corrected.success",
    payload: { from_power: "power off" },
  });
});
