import { beforeAll, expect, test } from "vitest";
import { networkAdmin, networkUser } from "../../../support/network.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
let admin, user;
beforeAll(async () => {
  [admin, user] = [await networkAdmin(rackwire), await networkUser(rackwire)];
  const networks = [
    { name: "a", tags: ["red", "blue"], mtu: 1400 },
    { name: "b", tags: ["red"], mtu: 1400, admin_state_up: false },
    { name: "c", mtu: 1300 },
    { name: "", mtu: 1300 },
  ];
  await user.ok("POST", "networks", { networks });
});

const ids = (rows) => rows.map((row) => row.id);
const names = async (query) => (await user.get(`networks?${query}`)).map((network) => network.name);

test.each([
  ["name=a&name=c", ["a", "c"]],
  ["name=", [""]],
  ["admin_state_up=False&mtu=1400", ["b"]],
  ["tags=red,blue", ["a"]],
  ["tags-any=red,blue", ["a", "b"]],
  ["not-tags=red,blue", ["b", "c", ""]],
  ["not-tags-any=red,blue", ["c", ""]],
  ["changed_since=2000-01-01T00:00:00&name=a", ["a"]],
  ["changed_since=2999-01-01T00:00:00Z", []],
  ["sort_key=mtu&sort_dir=asc&sort_key=name&sort_dir=desc", ["c", "", "b", "a"]],
])("?%s lists %j", async (query, expected) => {
  expect(await names(query)).toEqual(expected);
});

test.each([
  "colour=red",
  "mtu=big",
  "shared=maybe",
  "limit=-1",
  "sort_key=name",
  "sort_key=tags&sort_dir=asc",
  "changed_since=x",
])("?%s is refused", async (query) => {
  expect((await user.request("GET", `networks?${query}`)).status).toBe(400);
});

test("links page through a sorted list in both directions", async () => {
  const follow = async (page, rel) =>
    (await user.request("GET", page.networks_links.find((link) => link.rel === rel).href.split("/v2.0/")[1]))
      .body;
  const query = "limit=3&fields=name&sort_key=mtu&sort_dir=desc&sort_key=name&sort_dir=asc";
  const first = (await user.request("GET", `networks?${query}`)).body;
  expect(first.networks).toEqual([{ name: "a" }, { name: "b" }, { name: "" }]);
  const second = await follow(first, "next");
  expect(second).toMatchObject({ networks: [{ name: "c" }], networks_links: [{ rel: "previous" }] });
  expect((await follow(second, "previous")).networks).toEqual(first.networks);
  expect(await user.refusal("GET", "networks?limit=1&marker=x")).toEqual([404, "NetworkNotFound"]);
});

test("a list longer than one read has each row once, in order, whichever way nulls sort", async () => {
  const big = await networkUser(rackwire);
  await admin.update("quotas", big.project, { network: -1 });
  const made = await big.ok("POST", "networks", {
    networks: Array.from({ length: 1000 }, (_, at) => ({ name: `n${at % 7}` })),
  });
  expect(ids(await big.get("networks"))).toEqual(ids(made));
  const sorted = await big.get("networks?sort_key=name&sort_dir=desc");
  expect(sorted.map((row) => row.name)).toEqual(
    made
      .map((row) => row.name)
      .sort()
      .reverse(),
  );
  expect(ids(await big.get("networks?sort_key=name&sort_dir=desc&limit=700&page_reverse=true"))).toEqual(
    ids(sorted.slice(300)),
  );

  await admin.update("segments", (await admin.get("segments?limit=1"))[0].id, { name: "named" });
  for (const direction of ["asc", "desc"]) {
    expect(new Set(ids(await admin.get(`segments?sort_key=name&sort_dir=${direction}`))).size).toBe(1004);
  }
});

test.each(["ports?binding:host_id=compute", "subnets?sort_key=segment_id&sort_dir=asc"])(
  "%s is refused to a member, from whom that attribute is hidden",
  async (query) => {
    expect(await user.refusal("GET", query)).toEqual([403, "PolicyNotAuthorized"]);
    expect(await admin.refusal("GET", query)).toEqual([200, undefined]);
  },
);

test("a member's filter on a provider attribute finds only its own project's networks", async () => {
  const vlan = { "provider:network_type": "vlan", "provider:physical_network": "public" };
  const tag = "provider:segmentation_id";
  const shared = await admin.create("networks", { ...vlan, [tag]: 900, shared: true });
  const own = await admin.create("networks", { ...vlan, [tag]: 901, project_id: user.project });
  for (const query of [
    "provider:network_type=vlan",
    "provider:physical_network=public",
    `${tag}=900&${tag}=901`,
  ]) {
    expect(ids(await user.get(`networks?${query}`))).toEqual([own.id]);
    expect(ids(await admin.get(`networks?${query}`))).toEqual(expect.arrayContaining([shared.id, own.id]));
  }
});
