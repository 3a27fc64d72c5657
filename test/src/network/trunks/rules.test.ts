import { beforeAll, expect, test } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
let admin;
beforeAll(async () => {
  admin = await networkAdmin(rackwire);
});

const vlan = ({ id }, segmentation_id) => ({ port_id: id, segmentation_type: "vlan", segmentation_id });

async function memberWithPorts(count, network = {}) {
  const member = await networkUser(rackwire);
  const { id } = await admin.create("networks", { project_id: member.project, ...network });
  return {
    member,
    ports: await member.ok("POST", "ports", { ports: Array(count).fill({ network_id: id }) }),
  };
}

const editing = (client, trunk) => (verb, sub_ports) =>
  client.refusal("PUT", `trunks/${trunk.id}/${verb}_subports`, { sub_ports });

test("a subport is bound to its parent while it is in the trunk, and neither can be deleted", async () => {
  const {
    member,
    ports: [parent, child],
  } = await memberWithPorts(2);
  const trunk = await member.create("trunks", { port_id: parent.id });
  const added = await member.request("PUT", `trunks/${trunk.id}/add_subports`, {
    sub_ports: [vlan(child, "7")],
  });
  expect(added.body).toMatchObject({
    status: "ACTIVE",
    sub_ports: [vlan(child, 7)],
    revision_number: trunk.revision_number + 1,
  });
  expect((await member.get(`ports/${parent.id}`)).trunk_details).toEqual({
    trunk_id: trunk.id,
    sub_ports: [{ ...vlan(child, 7), mac_address: child.mac_address }],
  });
  expect(await admin.get(`ports/${child.id}`)).toMatchObject({
    device_owner: "trunk:subport",
    "binding:profile": { parent_name: parent.id, tag: 7 },
    revision_number: child.revision_number + 1,
  });
  expect(await member.refusal("DELETE", `ports/${parent.id}`)).toEqual([409, "PortInUseAsTrunkParent"]);
  expect(await member.refusal("DELETE", `ports/${child.id}`)).toEqual([409, "PortInUseAsSubPort"]);

  await member.remove("trunks", trunk.id);
  const freed = await admin.get(`ports/${child.id}`);
  expect([freed.device_owner, freed["binding:profile"], freed["binding:vif_type"]]).toEqual([
    "",
    {},
    "unbound",
  ]);
  expect(await member.get(`ports/${parent.id}`)).toEqual(parent);
});

test("a port that does not fit is refused, and the trunk stays as it was", async () => {
  const {
    member,
    ports: [parent, held, free, attached],
  } = await memberWithPorts(4, { mtu: 1300 });
  const large = await member.create("ports", { network_id: (await member.create("networks")).id });
  const {
    ports: [foreign],
  } = await memberWithPorts(1);
  await member.update("ports", attached.id, { device_id: "server" });
  const trunk = await member.create("trunks", { port_id: parent.id, sub_ports: [vlan(held, 1)] });
  const edit = editing(member, trunk);
  const cases = [
    [[vlan(parent, 2)], 409, "ParentPortInUse"],
    [[vlan(held, 2)], 409, "TrunkPortInUse"],
    [[vlan(free, 1)], 409, "DuplicateSubPort"],
    [[vlan(free, 2), vlan(attached, 3)], 409, "PortInUse"],
    [[vlan(large, 2)], 409, "SubPortMtuGreaterThanTrunkPortMtu"],
    [[vlan(foreign, 2)], 404, "PortNotFound"],
    [[vlan(free, 4095)], 400, "InvalidInput"],
    [[vlan(free, [2])], 400, "InvalidInput"],
    [[{ port_id: free.id }], 400, "InvalidInput"],
    [[{ port_id: free.id, segmentation_type: "inherit" }], 400, "InvalidInput"],
    [vlan(free, 2), 400, "InvalidInput"],
  ];
  for (const [subports, ...refusal] of cases) expect(await edit("add", subports)).toEqual(refusal);
  expect(await edit("remove", [{ port_id: held.id }, { port_id: free.id }])).toEqual([
    404,
    "SubPortNotFound",
  ]);
  expect(await member.get(`trunks/${trunk.id}`)).toEqual(trunk);
});

test("a disabled trunk can be neither changed nor deleted", async () => {
  const {
    member,
    ports: [parent, child],
  } = await memberWithPorts(2);
  const trunk = await member.create("trunks", { port_id: parent.id, admin_state_up: false });
  expect(await editing(member, trunk)("add", [vlan(child, 2)])).toEqual([409, "TrunkDisabled"]);
  expect(await member.refusal("DELETE", `trunks/${trunk.id}`)).toEqual([409, "TrunkDisabled"]);
});

test("in a race, a port gets one place: in one trunk, or as the parent of one", async () => {
  const { member, ports } = await memberWithPorts(8);
  const trunks = await member.ok("POST", "trunks", {
    trunks: ports.slice(4).map(({ id }) => ({ port_id: id })),
  });
  for (const [index, prize] of ports.slice(0, 4).entries()) {
    const asParent = () => member.refusal("POST", "trunks", { trunk: { port_id: prize.id } });
    const rivals = trunks.map((trunk) => () => editing(member, trunk)("add", [vlan(prize, index + 1)]));
    rivals.splice(index, 0, asParent, asParent);
    const answers = await Promise.all(rivals.map((send) => send()));
    expect(answers.filter(([status]) => status !== 409)).toEqual([[expect.toBeOneOf([200, 201]), undefined]]);
  }
  const placed = (await member.get("trunks")).flatMap((trunk) =>
    [trunk, ...trunk.sub_ports].map((each) => each.port_id),
  );
  expect(placed.sort()).toEqual(ports.map(({ id }) => id).sort());
});

test("in a race, a VLAN of a trunk goes to one port", async () => {
  const {
    member,
    ports: [parent, ...rivals],
  } = await memberWithPorts(6);
  const edit = editing(member, await member.create("trunks", { port_id: parent.id }));
  const answers = await Promise.all(rivals.map((port) => edit("add", [vlan(port, 9)])));
  expect(answers.sort()).toEqual([[200, undefined], ...Array(4).fill([409, "DuplicateSubPort"])]);
});

test("a trunk takes hundreds of subports in one request, and gives them up in one", async () => {
  const {
    member,
    ports: [parent, ...children],
  } = await memberWithPorts(401);
  const subports = children.map((port, index) => vlan(port, index + 1));
  const trunk = await member.create("trunks", { port_id: parent.id, sub_ports: subports });
  expect(trunk.sub_ports).toEqual(subports);
  expect(await member.get("ports?device_owner=trunk:subport&fields=id")).toHaveLength(400);
  expect(await editing(member, trunk)("remove", subports)).toEqual([200, undefined]);
  expect(await member.get("ports?device_owner=trunk:subport")).toEqual([]);
});

test("a subport that has become a router's interface stays one when it leaves the trunk", async () => {
  const { member, ports } = await memberWithPorts(1);
  const { network_id } = ports[0];
  await member.create("subnets", { network_id, ip_version: 4, cidr: "10.0.0.0/24" });
  const child = await member.create("ports", { network_id });
  const trunk = await member.create("trunks", { port_id: ports[0].id, sub_ports: [vlan(child, 7)] });
  const router = await member.create("routers");
  await member.ok("PUT", `routers/${router.id}/add_router_interface`, { port_id: child.id });
  await editing(member, trunk)("remove", [{ port_id: child.id }]);
  expect(await member.refusal("DELETE", `ports/${child.id}`)).toEqual([409, "ServicePortInUse"]);
});
