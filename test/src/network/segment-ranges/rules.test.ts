import { beforeAll, expect, test } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const PATH = "network-segment-ranges";
let admin;
beforeAll(async () => {
  admin = await networkAdmin(rackwire);
});

const vniOf = async (user) =>
  (await admin.get(`networks/${(await user.create("networks")).id}`))["provider:segmentation_id"];

test("the default ranges follow the settings, and cannot be changed here", async () => {
  const [first] = await Promise.all([1, 2, 3].map(() => admin.get(`${PATH}?network_type=vxlan`)));
  expect(await admin.get(`${PATH}?network_type=vxlan`)).toMatchObject([
    { default: true, minimum: 1, maximum: 2000 },
  ]);
  expect(await admin.refusal("DELETE", `${PATH}/${first[0].id}`)).toEqual([
    400,
    "NetworkSegmentRangeDefaultReadOnly",
  ]);
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { vxlan_vni_ranges: [[5, 6]] });
  expect(await admin.get("network_segment_ranges?network_type=vxlan")).toMatchObject([{ available: [5, 6] }]);
});

test("a project's own range serves it first and nobody else, and keeps the ids in use", async () => {
  const [owner, other] = [await networkUser(rackwire), await networkUser(rackwire)];
  const fields = { network_type: "geneve", minimum: 1, maximum: 2, shared: false, project_id: owner.project };
  const path = `${PATH}/${(await admin.create(PATH, fields)).id}`;
  expect([await vniOf(other), await vniOf(owner)]).toEqual([3, 1]);
  expect(await admin.get(path)).toMatchObject({ used: { 1: owner.project }, available: [2] });
  expect([await vniOf(owner), await vniOf(owner)]).toEqual([2, 4]);

  const referenced = [409, "NetworkSegmentRangeReferencedByProject"];
  expect(await admin.refusal("PUT", path, { network_segment_range: { minimum: 2 } })).toEqual(referenced);
  expect(await admin.refusal("DELETE", path)).toEqual(referenced);
});

test("of two overlapping ranges, one is made", async () => {
  const body = (minimum) => ({ network_segment_range: { network_type: "vxlan", minimum, maximum: 120 } });
  const answers = await Promise.all([100, 110].map((first) => admin.refusal("POST", PATH, body(first))));
  expect(answers.map(([status]) => status).sort()).toEqual([201, 409]);
  expect(await admin.refusal("POST", PATH, body(121))).toEqual([400, "NetworkTunnelRangeError"]);
});

test("the widest range can be shown", async () => {
  const range = await admin.create(PATH, { network_type: "vxlan", minimum: 1000, maximum: 2 ** 24 - 1 });
  expect(range.available).toHaveLength(1_000_000);
});
