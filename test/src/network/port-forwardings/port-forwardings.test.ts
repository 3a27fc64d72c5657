import { beforeAll, describe, expect, it } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";
import { outsideSubnet, part, raceOf, routedSubnet } from "../../../support/routing.ts";

const rackwire = useRackwire();
let member;
let outside;

beforeAll(async () => {
  const admin = await networkAdmin(rackwire);
  [member, outside] = [await networkUser(rackwire), await outsideSubnet(admin)];
  await admin.ok("PUT", `quotas/${member.project}`, { quota: { router: -1 } });
});

const newFloating = (fields = {}) =>
  member.create("floatingips", { floating_network_id: outside.network_id, ...fields });
const pathOf = (floating) => `floatingips/${floating.id}/port_forwardings`;
const routerOf = async (floating) => (await member.get(`floatingips/${floating.id}`)).router_id;
const side = (name, ports) => ({ [typeof ports === "number" ? name : `${name}_range`]: ports });

function forward(floating, port, external, internal, protocol = "tcp") {
  const target = { internal_port_id: port.id, internal_ip_address: port.fixed_ips[0].ip_address, protocol };
  const ports = { ...side("external_port", external), ...side("internal_port", internal) };
  return ["POST", pathOf(floating), { port_forwarding: { ...target, ...ports } }];
}

describe("a port forwarding", () => {
  it("ties its floating IP to a router until the last one goes", async () => {
    const [{ router, subnet, port }, floating] = [await routedSubnet(member, outside), await newFloating()];
    const single = await member.ok(...forward(floating, port, 2222, 22));
    const range = await member.ok(...forward(floating, port, "40:42", "30:32"));
    expect(single).toMatchObject({ external_port_range: "2222:2222", internal_port: 22 });
    expect(range).toMatchObject({ external_port: null, internal_port_range: "30:32" });
    expect((await member.get(`floatingips/${floating.id}`)).port_forwardings).toMatchObject([
      { external_port: 2222 },
      { id: range.id },
    ]);
    expect(await member.refusal("DELETE", `floatingips/${floating.id}`)).toEqual([
      409,
      "FipInUseByPortForwarding",
    ]);
    const whole = { floatingip: { port_id: port.id } };
    expect(await member.refusal("PUT", `floatingips/${floating.id}`, whole)).toEqual([
      409,
      "FipInUseByPortForwarding",
    ]);
    expect(await member.refusal(...part(router, { subnet_id: subnet.id }))).toEqual([
      409,
      "RouterInterfaceInUseByFloatingIP",
    ]);

    await member.update("floatingips", floating.id, { port_id: null });
    await member.remove(pathOf(floating), single.id);
    expect(await routerOf(floating)).toBe(router.id);
    await member.remove(pathOf(floating), range.id);
    expect(await routerOf(floating)).toBeNull();
  });

  it("maps N ports to N or to one, and shares none within its protocol", async () => {
    const [{ port }, floating] = [await routedSubnet(member, outside), await newFloating()];
    await member.ok(...forward(floating, port, "10:19", 80));
    await member.ok(...forward(floating, port, 10, 80, "udp"));
    const other = await member.ok(...forward(floating, port, 20, 81));
    for (const [external, internal] of [
      [19, 90],
      ["5:10", "5:10"],
      [30, 80],
      [30, "1:2"],
      ["30:32", "1:2"],
      [null, 1],
      ["9:1", 1],
      [65_536, 1],
    ]) {
      expect((await member.request(...forward(floating, port, external, internal))).status).toBe(400);
    }
    const move = (fields) => ["PUT", `${pathOf(floating)}/${other.id}`, { port_forwarding: fields }];
    expect(await member.refusal(...move({ external_port: 15 }))).toEqual([400, "BadRequest"]);
    expect(await member.refusal(...move({ internal_ip_address: "10.0.0.1" }))).toEqual([400, "BadRequest"]);
    expect(await member.ok(...move({ external_port_range: "20:22" }))).toMatchObject({
      external_port: null,
      internal_port: 81,
    });
  });

  it("excludes an association on either end, and a second router", async () => {
    const [{ port, newPort }, far] = [
      await routedSubnet(member, outside),
      await routedSubnet(member, outside),
    ];
    const [associated, floating, free] = [
      await newFloating({ port_id: port.id }),
      await newFloating(),
      await newPort(),
    ];
    expect(await member.refusal(...forward(associated, free, 1, 1))).toEqual([
      409,
      "FloatingIPPortAlreadyAssociated",
    ]);
    expect(await member.refusal(...forward(floating, port, 1, 1))).toEqual([409, "PortHasBindingFloatingIP"]);
    await member.ok(...forward(floating, free, 1, 1));
    expect(await member.refusal(...forward(floating, far.port, 2, 2))).toEqual([400, "BadRequest"]);
    expect(await (await networkUser(rackwire)).refusal("GET", pathOf(floating))).toEqual([
      404,
      "FloatingIPNotFound",
    ]);
  });

  it.each([
    ["is deleted", "DELETE", undefined],
    ["loses the address", "PUT", { port: { fixed_ips: [] } }],
  ])("goes when its port %s", async (_, method, body) => {
    const [{ port }, floating] = [await routedSubnet(member, outside), await newFloating()];
    await member.ok(...forward(floating, port, 1, 1));
    await member.ok(method, `ports/${port.id}`, body);
    expect(await member.get(`floatingips/${floating.id}`)).toMatchObject({
      port_forwardings: [],
      router_id: null,
    });
  });
});

describe("in a race", () => {
  it("forwardings that share an outside port have one winner", async () => {
    const [{ port }, floating] = [await routedSubnet(member, outside), await newFloating()];
    const requests = [1, 2, 3, 4].map((at) => forward(floating, port, `${at}:${at + 10}`, at));
    expect(await raceOf(member, requests)).toEqual([201, 400, 400, 400]);
  });

  it("forwardings of different floating IPs to one inside port have one winner", async () => {
    const [{ port }, floatings] = [
      await routedSubnet(member, outside),
      await Promise.all([1, 2, 3].map(() => newFloating())),
    ];
    expect(
      await raceOf(
        member,
        floatings.map((floating) => forward(floating, port, 80, 80)),
      ),
    ).toEqual([201, 400, 400]);
    expect((await Promise.all(floatings.map(routerOf))).filter(Boolean)).toHaveLength(1);
  });

  it("forwardings that do not collide all succeed", async () => {
    const [{ port }, floating] = [await routedSubnet(member, outside), await newFloating()];
    const requests = Array.from({ length: 12 }, (_, at) => forward(floating, port, at + 1, at + 1));
    expect(await raceOf(member, requests)).toEqual(requests.map(() => 201));
  });
});

it("tells nothing of the floating IP or the forwardings of another project's port", async () => {
  const { port, newPort } = await routedSubnet(member, outside);
  const forwarded = await newPort();
  await newFloating({ port_id: port.id });
  await member.ok(...forward(await newFloating(), forwarded, 80, 80));
  const outsider = await networkUser(rackwire);
  const own = await outsider.create("floatingips", { floating_network_id: outside.network_id });
  for (const target of [port, forwarded]) {
    expect(await outsider.refusal(...forward(own, target, 80, 80))).toEqual([404, "PortNotFound"]);
  }
});
