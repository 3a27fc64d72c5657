import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { network, port, ScriptedRecord } from "../../agent-bridge/ovn/scripted-record.ts";
import { attach, soon, startSite } from "./attached.ts";

const SWITCH = "Logical_Switch";

test("one of two bridges writes, and the other takes over knowing all that the first did", async () => {
  const { record, attach, names, named } = await startSite();
  const first = attach();
  await first.inStep();
  const second = attach();
  await soon(() => second.status().state).toBe("standby");
  record.followers = [first];
  record.set(network("blue"));
  await first.inStep();
  const blue = await named(SWITCH, "blue");
  expect(record.claims).toHaveLength(1);

  await first.stop();
  await second.inStep();
  expect(await names(SWITCH)).toEqual(["blue"]);
  expect(await named(SWITCH, "blue")).toEqual(blue);
});

test("a refused bridge writes nothing, says why once, and leaves the lock to the rightful one", async () => {
  const site = await startSite();
  await site.nbctl('create Logical_Switch name=blue external_ids:"neutron:network_name"=n');
  const size = site.written();
  const empty = Object.assign(new ScriptedRecord(), { refusal: "Not yours." });
  const halted = attach(empty, site.remotes);
  await soon(() => empty.claims.length).toBeGreaterThan(1);
  expect(empty.claims[0]).toMatchObject({ mark: null, plan: { inserts: 0, updates: 0, deletes: 1 } });
  expect(halted.status()).toMatchObject({ state: "halted", problem: "Not yours." });
  expect(halted.log.text().match(/Not yours/g)).toHaveLength(1);
  expect([site.written(), empty.observations]).toEqual([size, []]);

  site.record.set(network("blue"));
  await site.attach().inStep();
});

test.each([
  ["the record is loaded anew", ({ record }) => Object.assign(record, { epoch: 1, log: [] }).set()],
  [
    "the mark changes",
    ({ nbctl }) => nbctl('set NB_Global . external_ids:"rackwire:mark"=other -- ls-del blue'),
  ],
])("asks again before it writes when %s", async (_name, upset) => {
  const site = await startSite();
  site.record.set(network("blue"));
  const bridge = site.attach();
  await bridge.inStep();
  site.record.refusal = "Stop.";
  await upset(site);
  await soon(() => bridge.status()).toMatchObject({ state: "halted", pendingRows: 1 });

  site.record.refusal = null;
  await bridge.inStep();
});

test("report-only shows the differences, and neither writes, claims nor takes the lock", async () => {
  const { record, attach, nbctl, written } = await startSite();
  await nbctl('create Logical_Switch name=blue other_config:a=b external_ids:"neutron:network_name"=n');
  record.set(network("red"), network("blue", { other_config: { a: "c" } }));
  const size = written();
  const bridge = attach({ report_only: true });
  await bridge.settled;
  await soon(() => bridge.status()).toMatchObject({ state: "report-only", pendingRows: 2 });
  const columns = { other_config: { found: '{"a":"b"}', wanted: '{"a":"c"}' } };
  expect(await bridge.handlers["ovn.plan"]({ limit: 1 })).toEqual({
    ...{ inserts: 1, updates: 1, deletes: 0 },
    differences: [{ action: "update", table: SWITCH, key: "blue", unit: "blue", columns }],
  });
  await expect(bridge.handlers["ovn.forget-chassis"]({ name: "x" })).rejects.toThrow("report-only");
  expect([written(), record.claims]).toEqual([size, []]);
  await attach().inStep();
});

test("reports ports whose state differs from the record, and gateways as they move", async () => {
  const { central, record, attach, nbctl } = await startSite();
  const reported = (what) => record.observations.flatMap((each) => each[what] ?? []);
  const recorded = (id, up) => port(id, "blue", { port: { id, up } });
  await central.addChassisRow("hv1");
  record.set(network("blue"), recorded("p1", false), recorded("p2", true));
  const bridge = attach();
  await soon(() => reported("ports")).toContainEqual({ id: "p2", up: false });
  expect(reported("ports").filter(({ id }) => id === "p1")).toEqual([]);
  record.set(recorded("p2", false));
  await bridge.inStep();

  record.isAway = true;
  await nbctl("set Logical_Switch_Port p1 up=true");
  await soon(() => bridge.log.text()).toContain("Cannot report");
  record.isAway = false;
  await soon(() => reported("ports").filter(({ up }) => up)).toEqual([{ id: "p1", up: true }]);

  const sbctl = (line) => central.southbound.ctl(...line.split(" "));
  await sbctl(
    "--id=@c get Chassis hv1 -- --id=@d create Datapath_Binding tunnel_key=1 -- create Port_Binding logical_port=cr-lrp-g type=chassisredirect datapath=@d tunnel_key=1 chassis=@c",
  );
  await soon(() => reported("gateways")).toEqual([{ id: "g", host: "hv1" }]);
  await bridge.handlers["ovn.forget-chassis"]({ name: "hv1" });
  await soon(() => reported("gateways").at(-1)).toEqual({ id: "g", host: null });
  expect(record.observations.findLast((each) => each.chassis).chassis).toEqual([]);
});

test.each([
  ["26.03.1-21.8.0-82.12", true],
  ["26.03.2-21.8.0-82.12", false],
])("with northd %s, a switch or router that goes asks for a recompute: %s", async (version, isAsked) => {
  const { record, attach, nbctl, rows } = await startSite();
  await nbctl(`set NB_Global . options:northd_internal_version=${version}`);
  const shown = async () => (await rows("NB_Global"))[0].options.northd_internal_version;
  const columns = { name: "edge", external_ids: { "neutron:router_name": "edge" } };
  record.set(network("blue"), { id: "edge", rows: [{ table: "Logical_Router", columns }] });
  const bridge = attach();
  await bridge.inStep();
  const values = new Set([await shown()]);
  expect([...values]).toEqual([version]);
  await nbctl("ls-del blue");
  await soon(() => bridge.status().repairs).toBe(1);
  values.add(await shown());
  for (const id of ["blue", "edge"]) {
    record.remove(id);
    await bridge.inStep();
    values.add(await shown());
  }
  expect(values.size).toBe(isAsked ? 4 : 1);
});

test("sends no heartbeat while no chassis could answer", async () => {
  const { central, attach, written } = await startSite();
  await central.southbound.ctl("chassis-add", "by-hand", "geneve", "192.0.2.1");
  await attach({ heartbeat_seconds: 1 }).settled;
  await sleep(300);
  const size = written();
  await sleep(1_200);
  expect(written()).toBe(size);
});

test("warns while northd misses heartbeats", async () => {
  const { central, attach } = await startSite();
  await central.addChassisRow("hv1");
  const bridge = attach({ heartbeat_seconds: 1 });
  await soon(() => bridge.status().warnings).toEqual([expect.stringContaining("ovn-northd")]);
  await central.northd.start();
  await soon(() => bridge.status().warnings).toEqual([]);
});

test("a chassis that stops answering heartbeats is reported dead, and heartbeats alone are not reported", async () => {
  const { central, record, attach } = await startSite();
  await central.addChassisRow("ahead");
  await central.addChassisRow("silent");
  await central.southbound.ctl("set", "Chassis_Private", "silent", "nb_cfg=0");
  await attach({ heartbeat_seconds: 1 }).settled;
  const verdicts = () => record.observations.map(({ chassis }) => chassis.map(({ alive }) => alive));
  expect(verdicts()).toEqual([[true, true]]);
  await soon(verdicts).toEqual([
    [true, true],
    [true, false],
  ]);
});
