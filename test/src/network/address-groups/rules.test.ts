import { expect, test } from "vitest";
import { networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();

test("addresses are kept as networks, and are added and removed all or not at all", async () => {
  const member = await networkUser(rackwire);
  const group = await member.create("address-groups", { addresses: ["10.0.0.5/24", "2001:DB8::1/64"] });
  expect(group.addresses).toEqual(["10.0.0.0/24", "2001:db8::/64"]);
  const edit = (verb, addresses) =>
    member.refusal("PUT", `address-groups/${group.id}/${verb}_addresses`, { addresses });
  expect(await edit("add", ["10.9.0.0/16", "10.0.0.9/24"])).toEqual([400, "AddressesAlreadyExist"]);
  expect(await edit("add", ["nonsense"])).toEqual([400, "AddrFormatError"]);
  expect(await edit("add", undefined)).toEqual([400, "HTTPBadRequest"]);
  expect(await edit("remove", ["10.0.0.0/24", "10.9.0.0/16"])).toEqual([404, "AddressesNotFound"]);
  await Promise.all([edit("add", ["10.1.0.1"]), edit("add", ["10.1.0.2"]), edit("remove", ["10.0.0.0/24"])]);
  const { addresses, revision_number } = await member.get(`address-groups/${group.id}`);
  expect(addresses.sort()).toEqual(["10.1.0.1/32", "10.1.0.2/32", "2001:db8::/64"]);
  expect(revision_number).toBe(group.revision_number + 3);
});

test("a group that a rule names can be neither deleted nor taken from the rule's project", async () => {
  const [owner, guest] = [await networkUser(rackwire), await networkUser(rackwire)];
  const { id } = await owner.create("address-groups");
  const rule = {
    security_group_id: (await guest.create("security-groups")).id,
    direction: "ingress",
    remote_address_group_id: id,
  };
  expect(await guest.refusal("POST", "security-group-rules", { security_group_rule: rule })).toEqual([
    404,
    "AddressGroupNotFound",
  ]);
  const grant = await owner.create("rbac-policies", {
    object_type: "address_group",
    object_id: id,
    action: "access_as_shared",
    target_tenant: guest.project,
  });
  const made = await guest.create("security-group-rules", rule);
  expect(await owner.refusal("DELETE", `address-groups/${id}`)).toEqual([409, "AddressGroupInUse"]);
  expect(await owner.refusal("DELETE", `rbac-policies/${grant.id}`)).toEqual([409, "RbacPolicyInUse"]);
  await guest.remove("security-group-rules", made.id);
  await owner.remove("address-groups", id);
  expect(await owner.get("rbac-policies")).toEqual([]);
});
