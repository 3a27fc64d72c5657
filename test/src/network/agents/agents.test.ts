import { beforeAll, describe, expect, it } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";
import { addChassis, outsideSubnet } from "../../../support/routing.ts";

const rackwire = useRackwire();
let admin;
let member;

beforeAll(async () => {
  [admin, member] = [await networkAdmin(rackwire), await networkUser(rackwire)];
});

it("has no agents or zones without a chassis, and makes none on request", async () => {
  expect([await admin.get("agents"), await member.get("availability_zones")]).toEqual([[], []]);
  expect(await admin.refusal("POST", "agents", { agent: {} })).toEqual([400, "BadRequest"]);
  expect(await admin.refusal("GET", "agents/none/dhcp-networks")).toEqual([404, "AgentNotFound"]);
  expect(await admin.refusal("GET", "agents/none/l3-routers")).toEqual([404, "InvalidL3Agent"]);
  for (const kind of ["router", "network"]) {
    const hinted = { [kind]: { availability_zone_hints: ["east"] } };
    expect(await member.refusal("POST", `${kind}s`, hinted)).toEqual([404, "AvailabilityZoneNotFound"]);
  }
});

describe("with chassis in the record", () => {
  beforeAll(() => addChassis(rackwire));

  it("shows them to an admin, who can describe but not disable one", async () => {
    expect(await member.get("agents")).toEqual([]);
    expect(await admin.get("agents?alive=false")).toMatchObject([{ id: "compute" }]);
    expect(await admin.update("agents", "a", { description: "top" })).toMatchObject({
      description: "top",
      availability_zone: "east, west",
      heartbeat_timestamp: "1970-01-01 00:00:01",
    });
    expect(await admin.refusal("PUT", "agents/a", { agent: { admin_state_up: false } })).toEqual([
      400,
      "BadRequest",
    ]);
    expect((await member.get("availability_zones")).map(({ name }) => name)).toEqual(["east", "west"]);
  });

  it("places a router, by priority, on the gateways that reach its network", async () => {
    const { network_id } = await outsideSubnet(admin, {
      "provider:network_type": "flat",
      "provider:physical_network": "public",
    });
    const { id } = await member.create("routers", {
      external_gateway_info: { network_id },
      availability_zone_hints: ["east"],
    });
    const add = (agent, more = {}) =>
      admin.refusal("POST", `agents/${agent}/l3-routers`, { router_id: id, ...more });
    const hosts = async () =>
      (await admin.get(`routers/${id}/l3-agents`)).map((each) => [each.id, each.ha_chassis_priority]);
    expect((await hosts()).map(([, priority]) => priority)).toEqual([2, 1]);
    const [[standby]] = (await hosts()).slice(1);
    await admin.remove(`agents/${standby}/l3-routers`, id);
    await admin.request("PUT", `agents/${standby === "a" ? "b" : "a"}/l3-routers/${id}`, {
      ha_chassis_priority: 1,
    });
    await add(standby);
    expect((await hosts())[1]).toEqual([standby, 0]);
    for (const agent of ["a", "b"]) await admin.remove(`agents/${agent}/l3-routers`, id);
    for (const agent of ["far", "compute"]) expect(await add(agent)).toEqual([404, "InvalidL3Agent"]);
    await add("a");
    expect(await add("a")).toEqual([409, "RouterHostedByL3Agent"]);
    expect(await add("b", { ha_chassis_priority: 5 })).toEqual([409, "HAChassisPriorityAlreadyAssigned"]);
    expect(await add("b", { ha_chassis_priority: -1 })).toEqual([400, "InvalidHAChassisPriority"]);
    await add("b");
    expect(await hosts()).toEqual([
      ["a", 5],
      ["b", 4],
    ]);
    await admin.request("PUT", `agents/b/l3-routers/${id}`, { ha_chassis_priority: 9 });
    expect(await hosts()).toEqual([
      ["b", 9],
      ["a", 5],
    ]);
    expect(await admin.get("agents/a/l3-routers")).toMatchObject([{ id }]);
    expect(await member.refusal("GET", `routers/${id}/l3-agents`)).toEqual([403, "PolicyNotAuthorized"]);

    await admin.remove("agents/a/l3-routers", id);
    expect(await admin.refusal("DELETE", `agents/a/l3-routers/${id}`)).toEqual([
      409,
      "RouterNotHostedByL3Agent",
    ]);
    await admin.remove("agents", "b");
    expect(await hosts()).toEqual([]);
    await add("a");
    await member.remove("routers", id);
    expect(await admin.get("agents/a/l3-routers")).toEqual([]);
  });
});
