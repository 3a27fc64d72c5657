import { beforeAll, expect, test } from "vitest";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const CLASSES = ["b", null, "a", "b", null, "c", "a"];

beforeAll(async () => {
  for (const [at, resource_class] of CLASSES.entries()) {
    await rackwire.enrol({
      name: `n${at}`,
      resource_class,
      maintenance: at % 2 === 1,
      description: `Rack ${at}0%`,
    });
  }
});

async function names(query) {
  const seen = [];
  for (let next = `/v1/nodes?${query}`; next; ) {
    const page = await rackwire.ok("GET", next);
    seen.push(...page.nodes.map((node) => node.name));
    next = page.next;
  }
  return seen.join(" ");
}

test.each([
  ["limit=2", "n0 n1 n2 n3 n4 n5 n6"],
  ["limit=3&sort_dir=desc&detail=true", "n6 n5 n4 n3 n2 n1 n0"],
  ["limit=1&sort_key=resource_class", "n1 n4 n2 n6 n0 n3 n5"],
  ["limit=1&sort_key=resource_class&sort_dir=desc&detail=yes", "n5 n3 n0 n6 n2 n4 n1"],
  ["limit=1&resource_class=b", "n0 n3"],
  ["limit=2&maintenance=False", "n0 n2 n4 n6"],
  ["description_contains=K%2020%25", "n2"],
  ["description_contains=_", ""],
  ["conductor=local&resource_class=c", "n5"],
  ["conductor=other", ""],
  ["provision_state=active", ""],
])("following next links from ?%s gives %j", async (query, expected) => {
  expect(await names(query)).toBe(expected);
});

test("a list is brief unless fields or detail are asked for", async () => {
  const keys = async (query) => Object.keys((await rackwire.ok("GET", `/v1/nodes${query}`)).nodes[0]).sort();
  expect(await keys("")).toEqual([
    "instance_uuid",
    "links",
    "maintenance",
    "name",
    "power_state",
    "provision_state",
    "uuid",
  ]);
  expect(await keys("?fields=name,conductor")).toEqual(["conductor", "links", "name"]);
  expect(await keys("/detail")).toContain("driver_info");
});

test.each(["1.1", "1.50", "latest"])(
  "at %s a detailed list has each node just as it is shown",
  async (version) => {
    const odd = 'a "quote", a \\, 100%s, \u0001, \n and 🖥';
    const numbers = '"extra": {"big": 12345678901234567890, "one": 1.0}';
    const fields = JSON.stringify({
      driver: "fake-hardware",
      description: odd,
      automated_clean: false,
      properties: { odd },
    });
    const { uuid } = await rackwire.ok("POST", "/v1/nodes", fields.replace("{", `{${numbers},`));
    const list = await rackwire.request("GET", "/v1/nodes/detail", undefined, { version });
    const shown = list.body.nodes.map((node) =>
      rackwire.ok("GET", `/v1/nodes/${node.uuid}`, undefined, { version }),
    );
    expect(list.body.nodes).toEqual(await Promise.all(shown));
    expect(list.text).toContain('"extra":{"big":12345678901234567890,"one":1.0}');
    await rackwire.ok("DELETE", `/v1/nodes/${uuid}`);
  },
);

test.each([
  ["limit=0", 400],
  ["sort_key=extra", 400],
  ["sort_key=driver_secrets", 400],
  ["fields=driver_secrets", 400],
  ["sort_dir=up", 400],
  ["detail=true&fields=name", 400],
  ["unknown=1", 400],
  ["provision_state=asleep", 400],
  [`marker=${crypto.randomUUID()}`, 404],
])("?%s gets %i", async (query, status) => {
  expect((await rackwire.request("GET", `/v1/nodes?${query}`)).status).toBe(status);
});
