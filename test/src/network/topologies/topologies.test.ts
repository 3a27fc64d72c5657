import { beforeAll, describe, expect, it } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";
import { outsideSubnet } from "../../../support/routing.ts";

const rackwire = useRackwire();
let admin;
let outside;

const pathOf = ({ project }) => `auto-allocated-topology/${project}`;
const countsOf = ({ project }) =>
  Promise.all(
    ["networks", "subnets", "routers"].map(
      async (kind) => (await admin.get(`${kind}?project_id=${project}`)).length,
    ),
  );

beforeAll(async () => {
  admin = await networkAdmin(rackwire);
});

it("says in a dry run what the deployment lacks", async () => {
  const member = await networkUser(rackwire);
  const dryRun = async () => (await member.request("GET", `${pathOf(member)}?fields=dry-run`)).text;
  expect(await dryRun()).toContain("No default router:external network");
  outside = await outsideSubnet(admin, { is_default: true });
  expect(await dryRun()).toContain("No default subnetpools defined");
  for (const [prefix, default_prefixlen] of [
    ["10.0.0.0/16", 24],
    ["2001:db8::/48", 64],
  ]) {
    await admin.create("subnetpools", {
      name: "default",
      prefixes: [prefix],
      default_prefixlen,
      is_default: true,
      shared: true,
    });
  }
  expect(await dryRun()).toContain("dry-run=pass");
  expect(await countsOf(member)).toEqual([0, 0, 0]);
});

describe("with the defaults in place", () => {
  it("a reader can see its project's topology, but cannot build one", async () => {
    const reader = await networkUser(rackwire, ["reader"]);
    expect(await reader.refusal("GET", pathOf(reader))).toEqual([403, "PolicyNotAuthorized"]);
    expect(await countsOf(reader)).toEqual([0, 0, 0]);
    const built = await admin.get(pathOf(reader));
    expect(await reader.get(pathOf(reader))).toEqual(built);
  });

  it("each project gets exactly one topology, however many ask at once", async () => {
    const members = [await networkUser(rackwire), await networkUser(rackwire), await networkUser(rackwire)];
    const answers = await Promise.all(
      members.flatMap((member) => [1, 2, 3].map(() => member.get(pathOf(member)))),
    );
    expect(new Set(answers.map(({ id }) => id)).size).toBe(3);
    for (const member of members) expect(await countsOf(member)).toEqual([1, 2, 1]);
    const [member] = members;
    expect(await member.get(`networks/${answers[0].id}`)).toMatchObject({ admin_state_up: true });
    const [router] = await member.get("routers");
    expect(router.external_gateway_info.network_id).toBe(outside.network_id);
    expect(await member.get(`ports?device_id=${router.id}`)).toHaveLength(2);
    expect(await member.refusal("GET", pathOf(members[1]))).toEqual([403, "NotAuthorized"]);
  });

  it("a topology is deleted whole, and not at all while a port uses it", async () => {
    const member = await networkUser(rackwire);
    const { id } = await member.get("auto-allocated-topology/None");
    const port = await member.create("ports", { network_id: id });
    expect(await member.refusal("DELETE", pathOf(member))).toEqual([409, "NetworkInUse"]);
    expect(await countsOf(member)).toEqual([1, 2, 1]);
    await member.remove("ports", port.id);
    await member.ok("DELETE", pathOf(member));
    expect(await countsOf(member)).toEqual([0, 0, 0]);
  });

  it("one that cannot be finished leaves nothing", async () => {
    const member = await networkUser(rackwire);
    await admin.ok("PUT", `quotas/${member.project}`, { quota: { router: 0 } });
    expect(await member.refusal("GET", pathOf(member))).toEqual([409, "OverQuota"]);
    expect(await countsOf(member)).toEqual([0, 0, 0]);
  });
});
