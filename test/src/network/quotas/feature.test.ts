import { beforeAll, expect, test } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
let admin;
beforeAll(async () => {
  admin = await networkAdmin(rackwire);
});

test("rivals never exceed a quota, and a bulk that would is refused whole", async () => {
  const user = await networkUser(rackwire);
  await admin.update("quotas", user.project, { network: 3, rbac_policy: 2 });
  expect(await user.refusal("POST", "networks", { networks: [{}, {}, {}, {}] })).toEqual([409, "OverQuota"]);
  const networks = await user.ok("POST", "networks", { networks: [{}, {}, {}] });
  const share = ({ id }) => ({
    object_type: "network",
    object_id: id,
    action: "access_as_shared",
    target_tenant: crypto.randomUUID(),
  });
  await Promise.all(
    [...networks, ...networks].map((each) =>
      user.request("POST", "rbac-policies", { rbac_policy: share(each) }),
    ),
  );
  expect(await user.get(`quotas/${user.project}/details`)).toMatchObject({
    network: { limit: 3, used: 3, reserved: 0 },
    rbac_policy: { limit: 2, used: 2 },
  });
});

test("a limit below the usage needs force, and a reset brings back the operator's default", async () => {
  const user = await networkUser(rackwire);
  const path = `quotas/${user.project}`;
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { network_quotas: { network: 7 } });
  await user.create("networks");
  expect(await admin.refusal("PUT", path, { quota: { network: 0, check_limit: true } })).toEqual([
    400,
    "HTTPBadRequest",
  ]);
  expect(await admin.ok("PUT", path, { quota: { network: 0, force: true } })).toMatchObject({
    network: 0,
    port: 500,
  });
  expect(await admin.get("quotas")).toContainEqual(
    expect.objectContaining({ project_id: user.project, network: 0 }),
  );
  await admin.ok("DELETE", path);
  expect((await user.get(path)).network).toBe(7);
  expect(await admin.refusal("DELETE", path)).toEqual([404, "TenantQuotaNotFound"]);
});

test("a project reads no other's quota, and changes none", async () => {
  const manager = await networkUser(rackwire, ["manager"]);
  expect(await manager.get("quotas")).toEqual([]);
  expect(await manager.get("quotas/project")).toEqual({ project_id: manager.project });
  expect(await manager.refusal("GET", "quotas/other/details")).toEqual([403, "AdminRequired"]);
  expect(await manager.refusal("PUT", `quotas/${manager.project}`, { quota: { port: -1 } })).toEqual([
    403,
    "PolicyNotAuthorized",
  ]);
});
