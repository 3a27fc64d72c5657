import { beforeAll, expect, test } from "vitest";
import { clusterOf } from "../../../support/cluster.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const { get, run, create, failure } = clusterOf(rackwire);

const RESOURCES = ["export", "filter", "group", "instance", "job", "lock", "network", "node"];
const SECRET = "only-for-the-guest";

const query = async (resource, fields, qfilter) =>
  (await rackwire.ok("PUT", `/2/query/${resource}`, { fields, qfilter })).data;
const statusOf = async (...request) => (await rackwire.request(...request)).status;

beforeAll(async () => {
  await run("POST", "/2/networks", { name: "lan", network: "10.0.0.0/29", gateway: "10.0.0.1" });
  await run("PUT", "/2/networks/lan/connect", {
    group_name: "default",
    network_mode: "bridged",
    network_link: "br7",
  });
  const [{ id: project_id }] = (await get("/identity/v3/projects")).projects;
  const { network } = await rackwire.ok("POST", "/v2.0/networks", {
    network: { name: "tenant", project_id },
  });
  await rackwire.ok("POST", "/v2.0/subnets", {
    subnet: { network_id: network.id, cidr: "10.1.0.0/24", ip_version: 4, project_id },
  });
  await create("web10.a.example", {
    pnode: "node2",
    disk_template: "file",
    disks: [{ size: 8, name: "root" }],
    nics: [
      { network: "lan", ip: "pool" },
      { network: "tenant", ip: "10.1.0.7" },
    ],
  });
  await create("web10.b.example", { pnode: "node2", start: false });
  await create("web9.example", { pnode: "node1", start: false });
  await run("PUT", "/2/instances/web10.a/export", { destination: "node3", long_sleep: true });
  await rackwire.ok("POST", "/2/filters", { priority: 3, predicates: [], action: "CONTINUE", reason: [] });
  await run("PUT", "/2/modify", { osparams_private_cluster: { noop: { password: SECRET } } });
});

test("lists are in natural order, and their bulk form is each item's own", async () => {
  const names = ["web9.example", "web10.a.example", "web10.b.example"];
  expect(await get("/2/instances")).toEqual(names.map((id) => ({ id, uri: `/2/instances/${id}` })));
  for (const path of ["/2/instances", "/2/groups", "/2/networks"]) {
    const items = await Promise.all((await get(path)).map(({ uri }) => get(uri)));
    expect(await get(`${path}?bulk=1`)).toEqual(items);
  }
  const last = (await get("/2/jobs?bulk=1")).at(-1);
  expect(await get(`/2/jobs/${last.id}`)).toEqual({ ...last, oplog: expect.any(Array), opresult: [null] });
});

test("an item is found by its uuid, and a host by the first labels that only it has", async () => {
  const { uuid, name } = await get("/2/instances/WEB9");
  expect([name, (await get(`/2/instances/${uuid}`)).name]).toEqual(["web9.example", "web9.example"]);
  for (const path of ["instances/web10", "instances/web", "nodes/node", "groups/def", "networks/LAN"])
    expect(await statusOf("GET", `/2/${path}`), path).toBe(404);
});

test("an instance, its node and its network show one another", async () => {
  expect(await get("/2/instances/web10.a")).toMatchObject({
    status: "running",
    oper_ram: 128,
    beparams: { memory: 128 },
    "disk.names": ["root"],
    "nic.ips": ["10.0.0.2", "10.1.0.7"],
    "nic.networks.names": ["lan", "tenant"],
  });
  const node = await get("/2/nodes/node2");
  expect(node).toMatchObject({ pinst_list: ["web10.a.example", "web10.b.example"], secondary_ip: node.sip });
  expect(node.mtotal - node.mnode - node.mfree).toBe(128);
  expect(node.dtotal).toBeGreaterThan(0);
  expect(await get("/2/networks/lan")).toMatchObject({
    map: "XXX....X",
    free_count: 4,
    inst_list: ["web10.a.example"],
    group_list: [["default", "bridged", "br7", ""]],
  });
});

test.each(RESOURCES)("each field of %s gives values of its kind, and no secret", async (resource) => {
  const TYPES = { text: "string", bool: "boolean", other: undefined };
  const { fields } = await get(`/2/query/${resource}/fields`);
  const rows = await query(
    resource,
    fields.map(({ name }) => name),
  );
  expect(JSON.stringify(rows)).not.toContain(SECRET);
  const misfits = rows.flatMap((row) =>
    fields.filter(({ kind }, index) => {
      const [status, value] = row[index];
      if (status !== 0) return status === 1 || value !== null;
      return kind !== "other" && typeof value !== (TYPES[kind] ?? "number");
    }),
  );
  expect(misfits).toEqual([]);
});

test("a query tells unknown fields from unavailable ones, and keeps the order of the names asked for", async () => {
  const names = ["|", ["=", "name", "web10.a"], ["=", "name", "none"], ["=", "name", "web9"]];
  expect(await query("instance", ["pnode", "sda_size", "toString"], names)).toEqual([
    [
      [0, "node2"],
      [0, 8],
      [1, null],
    ],
    [
      [0, "node1"],
      [3, null],
      [1, null],
    ],
  ]);
});

test("exports and filter rules are listed", async () => {
  expect(await query("export", ["node", "export"])).toEqual([
    [
      [0, "node3"],
      [0, "web10.a.example"],
    ],
  ]);
  expect(await query("filter", ["action"], ["=", "priority", 3])).toEqual([[[0, "CONTINUE"]]]);
});

test("a filter may use fields that the answer does not show", async () => {
  expect(await query("node", ["name"], [">", "pinst_cnt", 1])).toEqual([[[0, "node2"]]]);
  expect(await query("instance", ["name"], ["?", "oper_state"])).toEqual([[[0, "web10.a.example"]]]);
  expect(await query("job", ["status"], ["=[]", "summary", "NETWORK_ADD(lan)"])).toEqual([[[0, "success"]]]);
});

test.each([
  ["GET", "node", undefined, 400],
  ["GET", "os?fields=name", undefined, 404],
  ["GET", "constructor/fields", undefined, 404],
  ["PUT", "node?fields=name", [], 400],
  ["PUT", "node", { fields: "name" }, 400],
  ["PUT", "node", { fields: [1] }, 400],
  ["PUT", "node", { fields: Array(1001).fill("name") }, 400],
  ["PUT", "node", { fields: ["name"], qfilter: ["=", "none", 1] }, 400],
  ["PUT", "node", { fields: ["name"], qfilter: [">", "pinst_cnt", "0"] }, 400],
  ["PUT", "job", { fields: ["id"], qfilter: ["=", "id", "one"] }, 400],
  ["PUT", "node", { fields: ["name"], qfilter: ["=", "name", "' or 1=1 --\0"] }, 200],
])("case %#: %s /2/query/%s", async (method, path, body, status) =>
  expect(await statusOf(method, `/2/query/${path}`, body)).toBe(status),
);

test("an instance's info asks its host, unless it is static", async () => {
  const info = async (query) => (await run("GET", `/2/instances/web10.a/info${query}`))["web10.a.example"];
  const live = await info("");
  expect(live).toMatchObject({
    run_state: "up",
    pnode: "node2",
    disks: [{ size: 8, pstatus: expect.any(Array) }],
  });
  expect(live.nics.map((nic) => nic.at(-1))).toMatchObject([
    { name: "lan", reservations: "00100000" },
    { name: "tenant" },
  ]);
  expect(JSON.stringify(live)).not.toContain(SECRET);
  expect(await info("?static=1")).toMatchObject({ run_state: null, disks: [{ pstatus: null }] });
  expect((await failure("GET", "/2/instances/none/info")).code).toBe("unknown_entity");
});
