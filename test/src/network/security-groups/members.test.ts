import { beforeAll, expect, test } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
let admin;
beforeAll(async () => {
  admin = await networkAdmin(rackwire);
});

async function memberWithNetwork() {
  const member = await networkUser(rackwire);
  const network = await member.create("networks");
  const port = (fields = {}) => ({ network_id: network.id, ...fields });
  return { member, network, port };
}

test("a port joins its project's default group, unless it names others or none, or is not filtered", async () => {
  const { member, port } = await memberWithNetwork();
  const [{ id: standard }] = await member.get("security-groups");
  const { id: own } = await member.create("security-groups");
  const made = await member.ok("POST", "ports", {
    ports: [
      port(),
      port({ security_groups: [own, standard] }),
      port({ security_groups: [] }),
      port({ port_security_enabled: false }),
    ],
  });
  expect(made.map((each) => each.security_groups)).toEqual([[standard], [own, standard], [], []]);
  expect(await member.get(`ports?security_groups=${own}`)).toEqual([made[1]]);
  const moved = await member.update("ports", made[0].id, { security_groups: [own] });
  expect(moved).toMatchObject({ security_groups: [own], revision_number: made[0].revision_number + 1 });
});

test("security groups need port security", async () => {
  const { member, port } = await memberWithNetwork();
  const { id, security_groups } = await member.create("ports", port());
  const off = { port_security_enabled: false };
  const NEEDED = [400, "PortSecurityAndIPRequiredForSecurityGroups"];
  expect(await member.refusal("POST", "ports", { port: port({ ...off, security_groups }) })).toEqual(NEEDED);
  expect(await member.refusal("PUT", `ports/${id}`, { port: off })).toEqual([
    409,
    "PortSecurityPortHasSecurityGroup",
  ]);
  await member.update("ports", id, { ...off, security_groups: [] });
  expect(await member.refusal("PUT", `ports/${id}`, { port: { security_groups } })).toEqual(NEEDED);
});

test("a port's groups are all stateful or all stateless, and stay so", async () => {
  const { member, port } = await memberWithNetwork();
  const [a, b] = [
    await member.create("security-groups"),
    await member.create("security-groups", { stateful: false }),
  ];
  expect(await member.refusal("POST", "ports", { port: port({ security_groups: [a.id, b.id] }) })).toEqual([
    409,
    "SecurityGroupConflict",
  ]);
  await member.ok("POST", "ports", {
    ports: [port({ security_groups: [a.id] }), port({ security_groups: [b.id] })],
  });
  expect(
    await member.refusal("PUT", `security-groups/${a.id}`, { security_group: { stateful: false } }),
  ).toEqual([409, "SecurityGroupInUse"]);
});

test("another project's group can be joined only while it is shared, and then stays shared", async () => {
  const { member, port } = await memberWithNetwork();
  const { id } = await admin.create("security-groups");
  const joining = { port: port({ security_groups: [id] }) };
  expect(await member.refusal("POST", "ports", joining)).toEqual([404, "SecurityGroupNotFound"]);
  const grant = await admin.create("rbac-policies", {
    object_type: "security_group",
    object_id: id,
    action: "access_as_shared",
    target_tenant: member.project,
  });
  const made = await member.ok("POST", "ports", joining);
  expect(await admin.refusal("DELETE", `rbac-policies/${grant.id}`)).toEqual([409, "RbacPolicyInUse"]);
  await member.remove("ports", made.id);
  await admin.remove("rbac-policies", grant.id);
});

test("deleting a group while ports are being made in it leaves either the group or no port", async () => {
  const { member, port } = await memberWithNetwork();
  for (const head of [0, 1, 2, 4]) {
    const { id } = await member.create("security-groups");
    const create = () => member.refusal("POST", "ports", { port: port({ name: id, security_groups: [id] }) });
    const early = Array.from({ length: head }, create);
    const deletion = member.refusal("DELETE", `security-groups/${id}`);
    const creations = await Promise.all([...early, ...Array.from({ length: 6 - head }, create)]);
    const isGone = (await deletion)[0] === 204;
    if (!isGone) expect(await deletion).toEqual([409, "SecurityGroupInUse"]);
    expect(creations).toEqual(Array(6).fill(isGone ? [404, "SecurityGroupNotFound"] : [201, undefined]));
    const left = await member.get(`ports?name=${id}`);
    expect(left.map((each) => each.security_groups)).toEqual(isGone ? [] : Array(6).fill([id]));
  }
});
