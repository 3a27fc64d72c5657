import { sql } from "drizzle-orm";
import { beforeAll, beforeEach, describe, expect, it } from "vitest";
import { ensureAttachment } from "../../../../src/network/ovn/mark.ts";
import { observe } from "../../../../src/network/ovn/observations.ts";
import { continueReview } from "../../../../src/network/ovn/review.ts";
import { atEveryPoint, useNetworkInProcess } from "../../../support/network-in-process.ts";
import { chassis } from "../../../support/ovn-witness.ts";

const database = useNetworkInProcess();
const { call, context, session } = database;
const project_id = "admin";
let physical;
let tunnelled;

const see = async (...all) => observe(await session(), { database: "db", chassis: all });
const named = (names) => [...names].map((name) => chassis(name));
const zoned = (name, zone) => chassis(name, { options: `enable-chassis-as-gw,availability-zones=${zone}` });
const network = (fields = {}) => call("POST", "/networks", { network: { project_id, ...fields } });
const routerOn = ({ id: network_id }, fields = {}, options = {}) =>
  call(
    "POST",
    "/routers",
    { router: { project_id, external_gateway_info: { network_id }, ...fields } },
    options,
  );

const groupIn = (table, owner) => async (of) =>
  (await database.rows(`select * from ${table} where ${owner} = '${of.id}' order by priority desc`)).map(
    ({ agent_id, priority }) => `${agent_id}${priority}`,
  );
const hosts = groupIn("router_chassis", "router_id");
const servers = groupIn("external_port_chassis", "owner_id");

beforeAll(async () => {
  await ensureAttachment(context());
  await database.rows("update ovn_attachment set database = 'db'");
  await call("PUT", "/quotas/:id", { quota: { router: -1 } }, { id: project_id });
  const external = { "router:external": true };
  physical = await network({
    ...external,
    "provider:network_type": "vlan",
    "provider:physical_network": "public",
  });
  tunnelled = await network(external);
});
beforeEach(() => see());

describe("a router's gateway", () => {
  it("goes to the chassis of its physical network, with primaries spread evenly", async () => {
    await see(...named("ab"), chassis("far", { maps: "other:br" }), chassis("plain", { options: "" }));
    const groups = [];
    for (let count = 0; count < 4; count++) groups.push((await hosts(await routerOn(physical))).join());
    expect(groups.sort()).toEqual(["a2,b1", "a2,b1", "b2,a1", "b2,a1"]);
  });

  it("keeps its primary as chassis come, has five at most, and closes ranks as they go or change", async () => {
    const router = await routerOn(physical);
    await see(chassis("a"));
    expect(await hosts(router)).toEqual(["a1"]);
    await see(...named("abcdefg"));
    const five = await hosts(router);
    expect([five.length, five[0]]).toEqual([5, "a5"]);
    const [second, third] = five.slice(1).map(([name]) => name);
    await see(chassis("a", { maps: "" }), ...named([third, second]));
    expect(await hosts(router)).toEqual([`${second}2`, `${third}1`]);
  });

  it("stays on a chassis that is only dead, but a new one prefers the living", async () => {
    await see(chassis("a"));
    const old = await routerOn(physical);
    await see(chassis("a", { alive: false }), chassis("b"));
    expect([await hosts(old), await hosts(await routerOn(physical))]).toEqual([
      ["a2", "b1"],
      ["b2", "a1"],
    ]);
  });

  it("keeps to its zone hints, and has its first standby in another zone", async () => {
    await see(...[..."abcd"].map((name) => zoned(name, "east")), zoned("w", "west"));
    expect(await hosts(await routerOn(physical, { availability_zone_hints: ["west"] }))).toEqual(["w1"]);
    expect((await hosts(await routerOn(physical))).slice(0, 2).join()).toContain("w");
  });

  it("on a tunnelled network needs no mapping, and leaves its chassis when it is cleared", async () => {
    await see(chassis("a", { maps: "" }));
    const router = await routerOn(tunnelled);
    expect(await hosts(router)).toEqual(["a32767"]);
    await call("PUT", "/routers/:id", { router: { external_gateway_info: {} } }, router);
    expect(await hosts(router)).toEqual([]);
  });

  it("misses no chassis that comes while the router is being made", () =>
    atEveryPoint(async (stepIn) => {
      await see();
      const router = await routerOn(physical, {}, { beforeQuery: stepIn(() => see(chassis("a"))) });
      const [{ present }] = await database.rows(
        "select count(*) as present from network_agents where not departed",
      );
      expect(await hosts(router)).toEqual(present ? ["a1"] : []);
    }));
});

describe("external ports", () => {
  const portOn = ({ id: network_id }, fields = {}) =>
    call("POST", "/ports", { port: { project_id, network_id, "binding:vnic_type": "direct", ...fields } });

  it("are served by their network's gateway chassis, whose first stays first", async () => {
    const lan = await network();
    await see(chassis("b"));
    await portOn(lan, { "binding:vnic_type": "normal" });
    expect(await servers(lan)).toEqual([]);
    const port = await portOn(lan);
    await see(...named("ab"));
    expect([await servers(lan), await servers(port)]).toEqual([["b32767", "a32766"], []]);
    await call("DELETE", "/ports/:id", undefined, port);
    await see(chassis("a"));
    expect(await servers(lan)).toEqual(["a32767"]);
  });

  it("each go to the chassis set aside for them, but for their own host", async () => {
    const lan = await network();
    await see(chassis("a"));
    const port = await portOn(lan, { "binding:host_id": "x.example" });
    await see(
      chassis("a"),
      ...[..."xy"].map((name) => chassis(name, { options: "enable-chassis-as-extport-host" })),
    );
    expect([await servers(lan), await servers(port)]).toEqual([[], ["y32767"]]);
    await call("PUT", "/ports/:id", { port: { "binding:host_id": "y.example" } }, port);
    expect(await servers(port)).toEqual(["x32767"]);
    await call("DELETE", "/ports/:id", undefined, port);
    expect(await servers(port)).toEqual([]);
  });
});

it("goes on from where a request had to stop, until every router is placed and logged", async () => {
  await database.rows(`with recursive n(i) as (select 1 union all select i + 1 from n where i < 1200)
    insert into routers (uuid) select 'many' || i from n`);
  await database.rows(`insert into network_ports (uuid, mac_address, network_id)
    select uuid, uuid, '${physical.id}' from routers where uuid glob 'many*'`);
  await database.rows(
    `insert into router_ports select uuid, uuid, '${physical.id}', 0 from routers where uuid glob 'many*'`,
  );
  const count = async (from) => (await database.rows(`select count(*) as n from ${from} glob 'many*'`))[0].n;

  const tired = await session();
  await tired.db.batch(Array.from({ length: tired.db.remaining - 420 }, () => sql`select 1`));
  await observe(tired, { database: "db", chassis: named("a") });
  expect(await count("router_chassis where router_id")).toBeGreaterThan(0);
  expect(await count("router_chassis where router_id")).toBeLessThan(1200);
  await continueReview(await session());
  expect([
    await count("router_chassis where router_id"),
    await count("change_log where resource_id"),
  ]).toEqual([1200, 1200]);
});
