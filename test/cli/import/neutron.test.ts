/** A second Rackwire is the source. `npm run differential import-network` does the same with the real Neutron. */
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import { Server } from "../../conformance/differential/server.ts";
import { compareAnswers, pathsOf } from "../../conformance/import-network/answers.ts";
import { isDocumented } from "../../conformance/import-network/deliberate.ts";
import { fill, Switchable } from "../../conformance/import-network/filling.ts";
import { makeAdminService } from "../../conformance/network/callers.ts";
import { clear } from "../../conformance/network/clearing.ts";
import { Builder } from "../../conformance/ovn/builder.ts";
import { STAGES } from "../../conformance/ovn/topology.ts";
import { ADMIN, ADMIN_PROJECT, signIn } from "../../support/identity.ts";
import { launch } from "../../support/process.ts";
import { ADMIN_PASSWORD, Rackwire } from "../../support/rackwire.ts";
import { importFromMock, listsWith } from "./neutron-mock.ts";

const PROJECT = "7e5a9c1d3b2f4a6e8d0c1b2a3f4e5d6c";
const OPTIONS = ["--no-demo", "--dns-domain", "example.org."];
const [source, rackwire] = [new Rackwire(OPTIONS), new Rackwire(OPTIONS)];
async function serverOf(instance) {
  await makeAdminService(instance.url, ADMIN_PASSWORD);
  const auth = await signIn(instance, ADMIN, ADMIN_PROJECT);
  return new Server(instance.url, () => auth);
}
const getFrom = (instance) => async (path) => (await instance.request("GET", `/v2.0/${path}`)).body;
let current;
let site;

beforeAll(async () => {
  await Promise.all([source.start(), rackwire.start()]);
  current = new Switchable(await serverOf(source));
  site = new Builder(current);
  await fill(site, PROJECT);
  const security_groups_default_statefulness = { project_id: PROJECT, stateful: false };
  await site.send("POST", "security-groups-default-statefulness", { security_groups_default_statefulness });
});
afterAll(() => Promise.all([source.stop(), rackwire.stop()]));

async function importing(...options) {
  const env = {
    OS_CLIENT_CONFIG_FILE: join(rackwire.state, "clouds.yaml"),
    RACKWIRE_SOURCE_USERNAME: "admin",
    RACKWIRE_SOURCE_PASSWORD: ADMIN_PASSWORD,
  };
  const args = ["import", "neutron", "--from", source.url, "--json", ...options];
  const { code, stdout, output } = await launch("rackwire", args, { env }).ended;
  expect(code, output).toBe(0);
  return JSON.parse(stdout);
}

/** Each batch that writes logs one of these. */
const newestEvent = async () =>
  (await rackwire.ok("GET", "/rackwire/v1/events?limit=1&type=rackwire.epoch.observe")).events[0]?.id;

it("a dry run writes nothing, names the settings that differ, and foresees the import", async () => {
  const settings = {
    network_vlan_ranges: { public: [[1, 1000]], "rack's": [[5, 9]] },
    network_quotas: { port: 9 },
  };
  await source.ok("PATCH", "/rackwire/v1/settings", settings);
  const foreseen = await importing("--dry-run");
  expect(await newestEvent()).toBeUndefined();
  expect(foreseen.notes.filter((note) => note.includes("rackwire settings"))).toEqual([
    expect.stringContaining(`'network_vlan_ranges={"public":[[1,1000]],"rack'\\''s":[[5,9]]}'`),
    expect.stringContaining(`'network_quotas={"port":9}'`),
  ]);

  await rackwire.ok("PATCH", "/rackwire/v1/settings", settings);
  await getFrom(rackwire)(`security-groups?project_id=${PROJECT}`);
  expect((await importing()).counts).toEqual(foreseen.counts);
  expect(await rackwire.ok("GET", "/rackwire/v1/epoch")).toMatchObject({ observing: true });
});

it("the same requests then give the same answers", async () => {
  const paths = await pathsOf(getFrom(source), PROJECT);
  const lists = paths.filter((path) => !/^(ports|security-group-rules|segments|subnets)\//.test(path));
  const { differences, values } = await compareAnswers(lists, getFrom(source), getFrom(rackwire));
  expect(values).toBeGreaterThan(4000);
  expect(differences.filter((each) => !isDocumented(each))).toEqual([]);
});

it("a second import changes nothing", async () => {
  const before = await newestEvent();
  const { counts } = await importing();
  expect(Object.values(counts).filter(({ created, kept }) => created + kept > 0)).toEqual([]);
  expect(await newestEvent()).toBe(before);
});

it("what is made afterwards gets no imported address or VNI, and the imported default group", async () => {
  const create = (instance, member, fields) =>
    instance.request("POST", `/v2.0/${member}s`, { [member]: { project_id: PROJECT, ...fields } });
  const vni = async (instance) =>
    (await create(instance, "network", {})).body.network["provider:segmentation_id"];
  expect(await vni(rackwire)).toBe(await vni(source));

  const port = {
    project_id: PROJECT,
    network_id: site.idOf("routed"),
    fixed_ips: [{ subnet_id: site.idOf("far4") }],
  };
  // The metadata port has the other of the pool's eleven.
  const { ports } = await rackwire.ok("POST", "/v2.0/ports", { ports: Array(10).fill(port) });
  expect((await create(rackwire, "port", port)).status).toBe(409);
  expect(ports[0].security_groups).toEqual(
    (await getFrom(source)(`ports/${site.idOf("guest")}`)).port.security_groups,
  );
});

it("all that was imported can be changed and deleted", async () => {
  current.server = await serverOf(rackwire);
  await STAGES.changed(site);
  await site.remove("guest");
  await STAGES["partly deleted"](site);
  await clear(current);
  for (const list of ["networks", "ports", "rbac-policies"])
    expect(Object.values(await getFrom(rackwire)(list))).toEqual([[]]);
});

it.each([
  ["fails half way", { ports: undefined }, "500"],
  ["does not take the user for an admin", { networks: [{ id: "a" }] }, "Import as an admin"],
])("a source that %s leaves nothing behind", async (_, lists, message) => {
  const before = await newestEvent();
  expect(await importFromMock(rackwire, { ...listsWith(1), ...lists })).toMatchObject({
    code: 1,
    output: expect.stringContaining(message),
  });
  expect(await newestEvent()).toBe(before);
});

it("a source with few extensions is read page by page, and all that is amiss is named", async () => {
  const lists = listsWith(250);
  const { code, stdout } = await importFromMock(rackwire, lists);
  expect(code).toBe(2);
  expect(stdout).toMatch(/^port +250 /m);
  for (const text of [
    "vpn service office",
    "global_physnet_mtu=9000",
    'dns_domain="cloud.test."',
    '"racks":[]',
    "add `segments` to its service_plugins",
  ])
    expect(stdout).toContain(text);
  expect((await getFrom(rackwire)("networks")).networks).toMatchObject([
    { ...lists.networks[0], project_id: "p" },
  ]);
});
