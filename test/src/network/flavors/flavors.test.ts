import { beforeAll, expect, it } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const driver = "neutron.services.ovn_l3.service_providers.ovn.OvnDriver";
let admin;
let member;

beforeAll(async () => {
  [admin, member] = [await networkAdmin(rackwire), await networkUser(rackwire)];
});

it("lists the one service provider", async () => {
  expect(await member.get("service-providers?default=true")).toEqual([
    { service_type: "L3_ROUTER_NAT", name: "ovn", default: true },
  ]);
  expect(await member.get("service-providers?name=other")).toEqual([]);
});

it("refuses a flavor or a profile that names nothing known", async () => {
  const profile = (fields) => admin.refusal("POST", "service_profiles", { service_profile: fields });
  expect(await profile({})).toEqual([400, "ServiceProfileEmpty"]);
  expect(await profile({ driver: "other" })).toEqual([404, "ServiceProfileDriverNotFound"]);
  expect(await admin.refusal("POST", "flavors", { flavor: { service_type: "x" } })).toEqual([
    400,
    "InvalidServiceType",
  ]);
  expect(await member.refusal("POST", "flavors", { flavor: { service_type: "QOS" } })).toEqual([
    403,
    "PolicyNotAuthorized",
  ]);
});

it("serves a router through a flavor's profile, and keeps both while they are used", async () => {
  const flavor = await admin.create("flavors", { service_type: "L3_ROUTER_NAT" });
  const { id } = await admin.create("service_profiles", { driver });
  const newRouter = ["POST", "routers", { router: { flavor_id: flavor.id } }];
  const bind = ["POST", `flavors/${flavor.id}/service_profiles`, { service_profile: { id } }];
  expect(await member.refusal(...newRouter)).toEqual([404, "FlavorServiceProfileBindingNotFound"]);
  await admin.ok(...bind);
  expect(await admin.refusal(...bind)).toEqual([409, "FlavorServiceProfileBindingExists"]);
  expect((await member.get(`flavors/${flavor.id}`)).service_profiles).toEqual([id]);
  expect(await admin.get(`flavors/${flavor.id}/next_providers/${id}`)).toEqual({ provider: "ovn", driver });

  const router = await member.ok(...newRouter);
  expect(await admin.refusal("DELETE", `flavors/${flavor.id}`)).toEqual([409, "FlavorInUse"]);
  expect(await admin.refusal("DELETE", `service_profiles/${id}`)).toEqual([409, "ServiceProfileInUse"]);
  await admin.update("flavors", flavor.id, { enabled: false });
  expect(await member.refusal(...newRouter)).toEqual([409, "FlavorDisabled"]);
  await member.remove("routers", router.id);
  await admin.remove(`flavors/${flavor.id}/service_profiles`, id);
  await admin.remove("service_profiles", id);
  await admin.remove("flavors", flavor.id);
});
