import { beforeAll, expect, test } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const PATH = "rbac-policies";
let admin, owner, guest, other;
beforeAll(async () => {
  admin = await networkAdmin(rackwire);
  [owner, guest, other] = await Promise.all([1, 2, 3].map(() => networkUser(rackwire)));
});

const policyFor = ({ id }, target_tenant, action = "access_as_shared") => ({
  object_type: "network",
  object_id: id,
  action,
  target_tenant,
});
const sees = async (user, { id }) => (await user.get(`networks?id=${id}`)).length === 1;

test("a policy opens an object to the project that it names, for as long as it does", async () => {
  const network = await owner.create("networks");
  const { id } = await owner.create(PATH, policyFor(network, guest.project));
  expect([await sees(guest, network), await sees(other, network)]).toEqual([true, false]);
  expect((await guest.get(`networks/${network.id}`)).shared).toBe(true);
  expect((await owner.get(`networks/${network.id}`)).shared).toBe(false);
  await owner.update(PATH, id, { target_tenant: other.project });
  expect([await sees(guest, network), await sees(other, network)]).toEqual([false, true]);
  await owner.remove("networks", network.id);
  expect(await owner.refusal("GET", `${PATH}/${id}`)).toEqual([404, "RbacPolicyNotFound"]);
});

test("only the owner shares, once, and only an admin with everyone", async () => {
  const network = await owner.create("networks");
  const refusal = (user, rbac_policy) => user.refusal("POST", PATH, { rbac_policy });
  await owner.create(PATH, policyFor(network, guest.project));
  expect(await refusal(owner, policyFor(network, guest.project))).toEqual([409, "DuplicateRbacPolicy"]);
  expect(await refusal(guest, policyFor(network, other.project))).toEqual([400, "InvalidInput"]);
  expect(await refusal(owner, policyFor(network, "*"))).toEqual([403, "PolicyNotAuthorized"]);
  expect(await refusal(owner, policyFor(network, other.project, "x"))).toEqual([400, "InvalidActionForType"]);
});

test("a network is external while it has such a policy", async () => {
  const network = await owner.create("networks");
  const { id } = await admin.create(PATH, policyFor(network, guest.project, "access_as_external"));
  expect((await guest.get(`networks/${network.id}`))["router:external"]).toBe(true);
  expect(await sees(other, network)).toBe(false);
  await admin.remove(PATH, id);
  expect((await owner.get(`networks/${network.id}`))["router:external"]).toBe(false);
});

test("the default external network stays open to everyone", async () => {
  const network = await admin.create("networks", { "router:external": true, is_default: true });
  const [policy] = await admin.get(`${PATH}?object_id=${network.id}`);
  expect(await admin.refusal("DELETE", `${PATH}/${policy.id}`)).toEqual([409, "RbacPolicyInUse"]);
});

test("access is not taken from a project that has a port on the network", async () => {
  const network = await admin.create("networks", { shared: true });
  await guest.create("ports", { network_id: network.id });
  const unshare = () => admin.refusal("PUT", `networks/${network.id}`, { network: { shared: false } });
  expect(await unshare()).toEqual([409, "InvalidSharedSetting"]);
  const { id } = await admin.create(PATH, policyFor(network, guest.project));
  expect(await unshare()).toEqual([200, undefined]);
  expect(await admin.refusal("DELETE", `${PATH}/${id}`)).toEqual([409, "RbacPolicyInUse"]);
});
