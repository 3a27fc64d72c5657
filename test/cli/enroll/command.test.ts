import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { launch } from "../../support/process.ts";
import { useRackwire } from "../../support/rackwire.ts";

const rackwire = useRackwire();

function saved(name, content) {
  writeFileSync(join(rackwire.state, name), content);
  return join(rackwire.state, name);
}

const status = async (name) => (await rackwire.request("GET", `/v1/nodes/${name}`)).status;
const macsOf = async (name) =>
  (await rackwire.ok("GET", `/v1/nodes/${name}/ports`)).ports.map(({ address }) => address);

test("enrols a spreadsheet's rack after a dry run, and leaves it alone the second time", async () => {
  const csv = `\uFEFFRack 1\r\nName;Driver;BMC password;MAC;Project;Traits;CPUs\r
a1;fake-hardware;0123;5254.0000.0a01 5254.0000.0a02;admin;custom_gpu;4\r\na2;fake-hardware;no;52-54-00-00-0A-03\r\n`;
  const file = saved("rack.csv", Buffer.from(csv, "utf16le"));
  expect((await rackwire.command("enroll", file, "--dry-run")).output).toContain(
    "2 nodes: 2 would be enrolled.",
  );
  expect(await status("a1")).toBe(404);

  const first = await rackwire.command("enroll", file);
  expect(first).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("[2/2] a2: enrolled, with port 52:54:00:00:0a:03"),
  });
  const { projects } = await rackwire.ok("GET", "/v3/projects?name=admin");
  expect(await rackwire.ok("GET", "/v1/nodes/a1")).toMatchObject({
    owner: projects[0].id,
    traits: ["CUSTOM_GPU"],
    properties: { cpus: 4 },
  });
  expect(await macsOf("a1")).toEqual(["52:54:00:00:0a:01", "52:54:00:00:0a:02"]);

  const again = rackwire.launch("enroll", "-", "--json");
  again.stdin.end(csv.replace(";4", ";8"));
  expect(JSON.parse((await again.ended).stdout).nodes).toMatchObject([
    { name: "a1", result: "unchanged", differences: ["properties.cpus"] },
    { name: "a2", result: "unchanged", differences: [] },
  ]);
});

test("enrols nothing while the file has errors, and lists them all", async () => {
  const { uuid } = await rackwire.enrol({ name: "taken" });
  await rackwire.ok("POST", "/v1/ports", { node_uuid: uuid, address: "52:54:00:00:0b:01" });
  const rows = ["good,,,", "taken,525400000b02,,", "b1,525400000b01,,", "b2,,nobody,", "b3,,,far", "b4,zz,,"];
  const file = saved("bad.csv", ["name,mac,owner,conductor_group", ...rows].join("\n"));
  const { code, stdout } = await rackwire.command("enroll", file, "--driver", "fake-hardware", "--json");
  expect(code).toBe(1);
  expect(JSON.parse(stdout).errors.map(({ row, column, message }) => `${row} ${column}: ${message}`)).toEqual(
    [
      `3 A (name): the node ${uuid} has this name already, with other MAC addresses`,
      "4 B (mac): the node taken has this address already",
      "5 C (owner): no project has this name or id",
      "6 D (conductor_group): no bridge serves this node's conductor group",
      "7 B (mac): expected a MAC address, as in 52:54:00:12:34:56",
    ],
  );
  expect(await status("good")).toBe(404);
});

test("makes chassis, port groups and nameless nodes once", async () => {
  const bond = { ports: [{ address: "52:54:00:00:0c:01" }] };
  const nodes = [
    { name: "c1", driver: "fake-hardware", portgroups: [bond] },
    { driver: "fake-hardware", parent_node: "c1", ports: [{ address: "52:54:00:00:0c:02" }] },
  ];
  const file = saved("create.json", JSON.stringify({ chassis: [{ description: "row 3", nodes }] }));
  expect((await rackwire.command("enroll", file)).output).toContain(
    "2 nodes: 2 enrolled. 1 chassis created.",
  );
  expect((await rackwire.command("enroll", file)).output).toMatch(
    /c1: unchanged\n.*: unchanged\n2 nodes: 2 unchanged.\n$/,
  );
  const { chassis } = await rackwire.ok("GET", "/v1/chassis");
  expect([(await rackwire.ok("GET", "/v1/nodes/c1")).chassis_uuid]).toEqual(chassis.map(({ uuid }) => uuid));
  const { portgroups } = await rackwire.ok("GET", "/v1/nodes/c1/portgroups");
  expect((await rackwire.ok("GET", `/v1/portgroups/${portgroups[0].uuid}/ports`)).ports).toMatchObject(
    bond.ports,
  );
});

test("survives a lost answer, says which ports a break left out, and adds them when run again", async () => {
  let posts = 0;
  const proxy = createServer(async (request, response) => {
    const post = request.method === "POST" ? ++posts : 0;
    if (post === 3) return response.writeHead(403).end();
    const key = request.headers["idempotency-key"];
    const answer = await rackwire.request(request.method, request.url, (await text(request)) || undefined, {
      headers: key ? { "Idempotency-Key": key } : {},
    });
    return post === 1 ? response.destroy() : response.writeHead(answer.status).end(answer.text);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void proxy.close());
  await once(proxy, "listening");
  const file = saved(
    "break.csv",
    "name,driver,mac\nd1,fake-hardware,525400000d01\nd2,fake-hardware,525400000d02",
  );
  const env = { OS_ENDPOINT: `http://127.0.0.1:${proxy.address().port}` };
  const broken = await launch("rackwire", ["enroll", file], { env }).ended;
  expect(broken.output).toMatch(
    /d1: unfinished; it lacks port 52:54:00:00:0d:01.*\n2 nodes: 1 unfinished, 1 not tried/,
  );
  expect(broken.code).toBe(1);

  expect((await rackwire.command("enroll", file)).output).toContain("2 nodes: 1 completed, 1 enrolled.");
  expect(await macsOf("d1")).toEqual(["52:54:00:00:0d:01"]);
});
