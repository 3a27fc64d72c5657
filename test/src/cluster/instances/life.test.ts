import { describe, expect, test } from "vitest";
import { clusterOf, creation } from "../../../support/cluster.ts";
import { useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const cluster = clusterOf(rackwire);
const exists = async (name) => (await rackwire.request("GET", `/2/instances/${name}/tags`)).status === 200;

test("an instance is created, stopped, started, rebooted and removed", async () => {
  const more = { disk_template: "file", disks: [{ size: 10 }], nics: [{}], pnode: "node2" };
  expect(await cluster.create("web.example.com", more)).toEqual(["node2"]);
  await cluster.run("PUT", "/2/instances/web/shutdown");
  await cluster.run("PUT", "/2/instances/web/startup");
  await cluster.run("POST", "/2/instances/web/reboot?type=full");
  await cluster.run("DELETE", "/2/instances/web");
  expect(await exists("web")).toBe(false);
});

test("of two creations under one name, one fails", async () => {
  const jobs = await Promise.all([1, 2].map(() => cluster.job("POST", "/2/instances", creation("twin"))));
  expect(jobs.map((job) => job.status).sort()).toEqual(["error", "success"]);
  expect(jobs.find((job) => job.status === "error").opresult).toEqual([
    ["OpPrereqError", ["Instance 'twin' is already in the cluster", "already_exists"]],
  ]);
});

test("several instances are spread over the nodes, each by a job of its own", async () => {
  const instances = ["a", "b", "c"].map((name) => {
    const { __version__, ...params } = creation(name, { beparams: { memory: 512 } });
    return params;
  });
  const { allocatable, jobs } = await cluster.run("POST", "/2/instances-multi-alloc", { instances });
  expect(allocatable).toEqual(["a", "b", "c"]);
  const ended = await Promise.all(jobs.map(([, id]) => cluster.ended(id)));
  expect(ended.map((job) => job.opresult[0][0]).sort()).toEqual(["node1", "node2", "node3"]);
});

const show = (name) => cluster.get(`/2/instances/${name}`);
const modify = (name, body) => cluster.run("PUT", `/2/instances/${name}/modify`, body);

test.each([
  ["a/b", {}, "Invalid hostname 'a/b'"],
  ["bad", { pnode: "node1", iallocator: "hail" }, "Do not specify both, iallocator and node"],
  ["bad", { nics: [{ mac: "aa:00" }] }, "Invalid MAC address 'aa:00'"],
  ["bad", { nics: [{ ip: "pool" }] }, "if ip=pool, parameter network must be passed too"],
  ["bad", { nics: [{ name: "a" }, { name: "a" }] }, "NIC name 'a' already used"],
  ["bad", { nics: [{ network: "nowhere" }] }, "Network 'nowhere' not found"],
  ["bad", { ip_check: true }, "Cannot do IP address check without a name check"],
  ["bad", { instance_communication: true }, "Rackwire does not support the instance communication network"],
])("creating %s with %j is refused", async (name, more, message) => {
  expect(await cluster.failure("POST", "/2/instances", creation(name, more))).toMatchObject({ message });
  expect(await exists("bad")).toBe(false);
});

test("a name check gives the NIC the name's address", async () => {
  await cluster.create("localhost", { name_check: true, nics: [{ ip: "auto" }] });
  expect(["127.0.0.1", "::1"]).toContain((await show("localhost"))["nic.ips"][0]);
});

test("a forthcoming instance keeps its MAC when it is made real", async () => {
  await cluster.create("soon", { forthcoming: true, nics: [{ mac: "aa:00:00:00:00:01" }] });
  const rival = creation("rival", { nics: [{ mac: "aa:00:00:00:00:01" }] });
  expect((await cluster.failure("POST", "/2/instances", rival)).code).toBe("resource_not_unique");
  await cluster.create("soon", { commit: true, nics: [{}] });
  expect(await show("soon")).toMatchObject({ status: "running", "nic.macs": ["aa:00:00:00:00:01"] });
});

describe("a modification", () => {
  test("changes parameters, NICs and disks, and lists what it did", async () => {
    await cluster.create("edited", { disk_template: "file", disks: [{ size: 8 }], nics: [{}], start: false });
    const result = await modify("edited", {
      beparams: { vcpus: "2" },
      disks: [
        ["add", -1, { size: 16, name: "data" }],
        ["remove", 0, {}],
      ],
      nics: [
        ["add", 0, { mac: "aa:00:00:00:00:02" }],
        ["remove", -1, {}],
      ],
    });
    expect(result).toEqual([
      ["disk/1", "add:size=16,mode=rw"],
      ["disk/0", "remove"],
      ["nic.0", "add:mac=aa:00:00:00:00:02,ip=None,mode=bridged,link=br0,network=None"],
      ["NIC/1", "remove"],
      ["be/vcpus", 2],
    ]);
    expect(await show("edited")).toMatchObject({
      "disk.names": ["data"],
      "nic.macs": ["aa:00:00:00:00:02"],
      custom_beparams: { vcpus: 2 },
    });
  });

  test.each([
    [{}, "No changes submitted"],
    [{ nics: [["remove", 3, {}]] }, "Got NIC index 3, but there are only 0"],
    [
      { beparams: { vcpus: 2 }, iallocator: "hail" },
      "The parameter 'iallocator' applies only to a conversion to the drbd template",
    ],
    [
      { beparams: { vcpus: 2 }, file_storage_dir: "x" },
      "The parameter 'file_storage_dir' applies only to new disks",
    ],
    [
      { beparams: { vcpus: 2 }, instance_uuid: "other" },
      expect.stringMatching(/^'twin' has the UUID .*, not other$/),
    ],
    [{ offline: true }, "Instance 'twin' is marked to be up, can't change to offline"],
    [
      { beparams: { vcpus: 2 }, disks: [["add", { size: 8 }]] },
      "Must specify disk type on diskless instance",
    ],
  ])("of %j is refused whole", async (body, message) => {
    const before = await show("twin");
    expect(await cluster.failure("PUT", "/2/instances/twin/modify", body)).toMatchObject({ message });
    expect(await show("twin")).toEqual(before);
  });
});

test("a NIC on a Neutron network has a port, with its security groups, for as long as it lives", async () => {
  const make = async (kind, fields) =>
    (
      await rackwire.ok("POST", `/v2.0/${kind}s`.replace("_", "-"), {
        [kind]: { project_id: "p", ...fields },
      })
    )[kind];
  const network = await make("network", { name: "tenant" });
  await make("subnet", { network_id: network.id, cidr: "10.1.0.0/24", ip_version: 4 });
  const group = await make("security_group", { name: "web" });
  const ports = async () => (await rackwire.ok("GET", "/v2.0/ports?device_owner=compute:ganeti")).ports;

  const nics = [
    { network: "tenant", security_groups: ["web"] },
    { network: network.id, ip: "10.1.0.77" },
  ];
  await cluster.run("POST", "/2/instances?dry-run=1", creation("plugged", { nics }));
  expect(await ports()).toEqual([]);
  await cluster.create("plugged", { nics, pnode: "node3" });
  const instance = await show("plugged");
  const first = (await ports()).find((port) => port.mac_address === instance["nic.macs"][0]);
  expect(first).toMatchObject({
    device_id: instance.uuid,
    "binding:host_id": "node3",
    security_groups: [group.id],
  });
  expect(instance["nic.ips"]).toEqual([first.fixed_ips[0].ip_address, "10.1.0.77"]);

  const clash = creation("clash", { nics: [nics[1]] });
  expect((await cluster.failure("POST", "/2/instances", clash)).errorClass).toBe("OpPrereqError");
  await modify("plugged", { nics: [["remove", 1, {}]] });
  expect((await ports()).map((port) => port.id)).toEqual([first.id]);
  await cluster.run("DELETE", "/2/instances/plugged");
  expect(await ports()).toEqual([]);
});
