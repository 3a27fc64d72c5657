import { expect, test } from "vitest";
import {
  dns,
  dnsShare,
  group,
  memberOf,
  network,
  port,
  subnet,
} from "../../agent-bridge/ovn/scripted-record.ts";
import { run } from "../ovn/processes.ts";
import { soon, startSite } from "./attached.ts";

const LSP = "Logical_Switch_Port";
const MARKED = 'external_ids:"neutron:network_name"=n';
const inWeb = (name, columns = {}) =>
  port(name, "blue", {
    columns: { addresses: ["unknown"], enabled: true, ...columns },
    references: { dhcpv4_options: [{ table: "DHCP_Options", key: "s1" }] },
    shares: [memberOf("web", name), dnsShare("blue", { [name]: "10.0.0.9", all: name })],
  });

async function populated() {
  const site = await startSite();
  site.record.set(inWeb("p1"), inWeb("p2"), network("blue"), network("red"));
  site.record.set(group("web", "tcp"), subnet("s1"), dns("blue"));
  const bridge = site.attach();
  await bridge.inStep();
  const everything = async () => {
    const { NB_Global, ...tables } = await site.central.northbound.dump();
    return Object.values(tables)
      .flat()
      .sort((a, b) => a._uuid.localeCompare(b._uuid));
  };
  return { ...site, bridge, everything };
}

test("writes rows with their references and shares, changes them in place, and removes them", async () => {
  const { record, bridge, named, rows, everything } = await populated();
  const p1 = await named(LSP, "p1");
  expect(p1).toMatchObject({ enabled: true, dhcpv4_options: (await rows("DHCP_Options"))[0]._uuid });
  expect((await named("Port_Group", "web")).ports).toContain(p1._uuid);
  expect((await rows("DNS"))[0].records).toEqual({ p1: "10.0.0.9", p2: "10.0.0.9", all: "p1 p2" });

  record.set(port("p1", "red", { columns: { type: "external", options: { odd: "a\0b\ud800" } } }));
  await bridge.inStep();
  const options = { odd: "a\uFFFDb\uFFFD" };
  const emptied = { addresses: [], enabled: [], dhcpv4_options: [] };
  expect(await named(LSP, "p1")).toEqual({ ...p1, ...emptied, type: "external", options });
  expect((await named("Logical_Switch", "red")).ports).toEqual([p1._uuid]);
  expect((await named("Port_Group", "web")).ports).toEqual([(await named(LSP, "p2"))._uuid]);
  expect((await rows("DNS"))[0].records).toEqual({ p2: "10.0.0.9", all: "p2" });

  record.remove(...record.log.map(({ id }) => id));
  await bridge.inStep();
  expect(await everything()).toEqual([]);
  expect(bridge.status()).toMatchObject({ repairs: 0, problem: null, warnings: [] });
});

test("undoes every kind of edit in place, even while the control plane is away", async () => {
  const { record, bridge, nbctl, named, rows, everything } = await populated();
  const before = await everything();
  const [p1, acl, names] = [await named(LSP, "p1"), ...(await rows("ACL")), ...(await rows("DNS"))];
  record.isAway = true;
  for (const edit of [
    `set ${LSP} p1 addresses=router options:x=y enabled=false`,
    `set ${LSP} p1 name=other -- clear ${LSP} ${p1._uuid} external_ids dhcpv4_options`,
    `set ${LSP} p1 name=p2 -- set ${LSP} ${(await named(LSP, "p2"))._uuid} name=p1`,
    `remove Logical_Switch blue ports ${p1._uuid} -- add Logical_Switch red ports ${p1._uuid}`,
    "set Logical_Switch blue name=other",
    `create Logical_Switch name=blue ${MARKED}`,
    `create Logical_Switch name=stray ${MARKED} ports=${p1._uuid} -- remove Logical_Switch blue ports ${p1._uuid}`,
    "clear Port_Group web ports",
    `set ACL ${acl._uuid} match=ip action=drop external_ids={}`,
    `clear Port_Group web acls -- add Logical_Switch red acls ${acl._uuid}`,
    `set DNS ${names._uuid} records:all=x records:new=y -- remove DNS ${names._uuid} records p1`,
  ]) {
    const { repairs } = bridge.status();
    await nbctl(edit);
    await soon(everything).toEqual(before);
    expect(bridge.status().repairs, edit).toBeGreaterThan(repairs);
  }
});

test("a port that goes as another joins its group leaves no reference behind", async () => {
  const { record, bridge, named } = await populated();
  record.set(port("p3", "blue"));
  await bridge.inStep();
  record.set({ id: "p1", rows: [] }, port("p3", "blue", { shares: [memberOf("web", "p3")] }));
  await bridge.inStep();
  const members = [(await named(LSP, "p2"))._uuid, (await named(LSP, "p3"))._uuid];
  expect((await named("Port_Group", "web")).ports.toSorted()).toEqual(members.toSorted());
  expect(bridge.status()).toMatchObject({ repairs: 0, problem: null });
});

test("clears a reference to a row that went while no bridge was there", async () => {
  const { bridge, attach, nbctl, named, central } = await populated();
  await bridge.stop();
  await nbctl("lsp-add red theirs");
  const [p1, theirs] = [await named(LSP, "p1"), await named(LSP, "theirs")];
  const mutation = (table, name, mutator, { _uuid }) => ({
    ...{ op: "mutate", table, where: [["name", "==", name]] },
    mutations: [["ports", mutator, ["uuid", _uuid]]],
  });
  // ovn-nbctl would take the port out of its group by itself.
  const operations = [
    mutation("Port_Group", "web", "insert", theirs),
    mutation("Logical_Switch", "blue", "delete", p1),
  ];
  await run([
    "ovsdb-client",
    "transact",
    central.northbound.remote,
    JSON.stringify(["OVN_Northbound", ...operations]),
  ]);
  await attach().inStep();
  const members = [(await named(LSP, "p1"))._uuid, (await named(LSP, "p2"))._uuid, theirs._uuid];
  expect((await named("Port_Group", "web")).ports.toSorted()).toEqual(members.toSorted());
});

test("restores the weak references that vanish with a deleted row", async () => {
  const { bridge, nbctl, named, rows } = await populated();
  await nbctl(`ls-del blue -- destroy DHCP_Options ${(await rows("DHCP_Options"))[0]._uuid}`);
  await soon(async () => (await named("Port_Group", "web")).ports).toHaveLength(2);
  await nbctl(`pg-del web -- destroy DHCP_Options ${(await rows("DHCP_Options"))[0]._uuid}`);
  await soon(() => named("Port_Group", "web")).toMatchObject({ ports: { length: 2 }, acls: { length: 1 } });
  await bridge.inStep();
  expect((await named(LSP, "p1")).dhcpv4_options).toBe((await rows("DHCP_Options"))[0]._uuid);
});

test("keeps an unwanted switch, emptied, for as long as an operator's rows hang on it", async () => {
  const { record, bridge, nbctl, names, named, rows } = await populated();
  await nbctl("lsp-add blue theirs -- acl-add blue to-lport 5 udp drop -- pg-add mine p1");
  await nbctl("lb-add lb 192.0.2.1 192.0.2.2 -- ls-lb-add blue lb");
  await nbctl(`add Port_Group web ports ${(await named(LSP, "theirs"))._uuid}`);
  record.remove("blue");
  await bridge.inStep();
  expect(await names(LSP)).toEqual(["theirs"]);
  expect(await rows("ACL")).toHaveLength(2);
  expect((await named("Port_Group", "web")).ports).toHaveLength(1);
  expect((await named("Logical_Switch", "blue")).load_balancer).toHaveLength(1);
  expect(bridge.status().warnings).toEqual([
    expect.stringContaining("Logical_Switch blue is no longer wanted"),
  ]);

  await nbctl("lsp-del theirs -- acl-del blue");
  await soon(() => names("Logical_Switch")).toEqual(["red"]);
  expect([await names("Port_Group"), await names("Load_Balancer")]).toEqual([["mine", "web"], ["lb"]]);
});

test("writes nothing after a restart of either end, and adopts a row that lost its marks meanwhile", async () => {
  const { central, record, bridge, attach, written, nbctl, everything } = await populated();
  const [size, before] = [written(), await everything()];
  await central.northbound.kill();
  await soon(() => bridge.status()).toMatchObject({ state: "connecting", database: null });
  await central.northbound.start();
  await bridge.inStep();
  await bridge.stop();
  record.set(network("red"));
  const second = attach();
  await second.inStep();
  await second.stop();
  expect(written()).toBe(size);

  await nbctl(
    `clear ${LSP} p1 external_ids -- clear ACL ${before.find((row) => row.match)._uuid} external_ids`,
  );
  await attach().inStep();
  expect(await everything()).toEqual(before);
});

test("sets aside a row that the database refuses, and leaves out a column that it lacks", async () => {
  const { record, attach, names } = await startSite();
  const ports = Array.from({ length: 2_100 }, (_, index) => port(`p${index}`, "blue"));
  record.set(
    network("blue", { no_such_column: "x" }),
    port("bad", "blue", { columns: { tag_request: 5000 } }),
    ...ports,
  );
  const bridge = attach();
  await bridge.inStep(1);
  expect(await names(LSP)).toHaveLength(2_100);
  expect(bridge.status()).toMatchObject({
    problem: expect.stringMatching(/Cannot insert Logical_Switch_Port bad: constraint violation.*5000/),
    warnings: [expect.stringContaining("Logical_Switch.no_such_column is left out"), expect.anything()],
  });

  record.set(port("bad", "blue", { columns: { tag_request: "50" } }));
  await bridge.inStep();
  expect(bridge.status().problem).toBeNull();
});

test("writes only the rows that are meant for this version of the schema", async () => {
  const { record, attach, names } = await startSite();
  const within = (name, schemas) => ({ id: name, rows: [{ ...network(name).rows[0], schemas }] });
  record.set(within("past", { before: "1.0.0" }), within("future", { from: "100.0.0" }));
  record.set(within("present", { from: "1.0.0", before: "100.0.0" }));
  await attach().inStep();
  expect(await names("Logical_Switch")).toEqual(["present"]);
});

test("inserts a meter with its band, and is not held up by one that is refused", async () => {
  const { record, attach, rows } = await startSite();
  const meter = (rate) => ({
    id: "meter",
    rows: [
      {
        table: "Meter",
        columns: { name: "m", unit: "pktps", external_ids: { "neutron:device_owner": "logging-plugin" } },
      },
      {
        table: "Meter_Band",
        columns: { action: "drop", rate },
        parent: { table: "Meter", key: "m", column: "bands" },
      },
    ],
  });
  record.set(meter(-1), network("blue"));
  const bridge = attach();
  await bridge.inStep(2);
  expect(bridge.log.text()).not.toContain("Logical_Switch");
  for (const rate of [100, 200]) {
    record.set(meter(rate));
    await bridge.inStep();
    expect(await rows("Meter_Band")).toMatchObject([{ rate }]);
  }
  record.remove("meter");
  await bridge.inStep();
  expect(await rows("Meter")).toEqual([]);
});
