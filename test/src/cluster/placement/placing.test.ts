/** Through the API. Each host has 2 GiB for guests. */
import { statfsSync } from "node:fs";
import { afterEach, describe, expect, test } from "vitest";
import { creation } from "../../../support/cluster.ts";
import { useClusterSite } from "../../../support/cluster-site.ts";

const small = { hypervisor: { memory_mb: 3072, reserved_memory_mb: 1024, cpus: 2 } };
const site = useClusterSite({ a: small, b: small, c: small });
const { cluster, hosts } = site;
const sized = (memory, more = {}) => ({ beparams: { memory }, ...more });

/** The node that the allocator would choose, or why there is none. */
async function choice(more = {}) {
  const { status, ops, opresult } = await cluster.job(
    "POST",
    "/2/instances?dry-run=1",
    creation("tried", more),
  );
  return status === "success" ? ops[0].pnode : opresult[0][1][0];
}

/** Sends the requests together, and counts their jobs by error code. */
async function race(requests) {
  const counts = {};
  for (const { status, opresult } of await Promise.all(requests.map((each) => cluster.job(...each)))) {
    const outcome = status === "success" ? status : opresult[0][1][1];
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  }
  return counts;
}

const creations = (count, more) =>
  Array.from({ length: count }, (_, at) => ["POST", "/2/instances", creation(`vm${at}`, more)]);
const guestCounts = () => Promise.all(Object.values(hosts).map(async (host) => (await host.guests()).size));

afterEach(() => site.removeAll());

describe("the allocator", () => {
  test("takes the emptiest node, and counts stopped instances too", async () => {
    await cluster.create("one", sized(512, { pnode: "a", start: false }));
    await cluster.create("two", sized(256, { pnode: "c" }));
    expect(await choice()).toBe("b");
    expect(await choice(sized(2049))).toMatch(/^Can't compute nodes .* FailMem: 3$/);
    expect(await choice({ iallocator: "other" })).toMatch(/iallocator module 'other' not found/);
  });

  test("keeps to the policy's ratio of CPUs", async () => {
    for (const pnode of ["a", "b", "c"])
      await cluster.create(`on-${pnode}`, { pnode, beparams: { vcpus: 7 } });
    expect(await choice({ beparams: { vcpus: 1 } })).toMatch(/^[abc]$/);
    expect(await choice({ beparams: { vcpus: 2 } })).toMatch(/FailCPU: 3$/);
  });

  test("passes over nodes that are drained, offline or away", async () => {
    await cluster.create("one", sized(1024, { pnode: "c" }));
    await hosts.a.modify({ drained: true });
    await hosts.b.modify({ offline: true });
    expect(await choice()).toBe("c");
    await hosts.c.cutOff();
    expect(await choice()).toMatch(/too few nodes are in service$/);
    await hosts.c.comeBack();
    await hosts.a.modify({ drained: false });
    await hosts.b.modify({ offline: false });
  });

  test("keeps apart the instances that share an exclusion tag", async () => {
    await cluster.run("PUT", "/2/tags?tag=htools:iextags:service");
    expect(await race(creations(4, { tags: ["service:dns"] }))).toEqual({
      success: 3,
      insufficient_resources: 1,
    });
    expect(await guestCounts()).toEqual([1, 1, 1]);
    expect(await choice({ tags: ["service:dns"] })).toMatch(/FailTags: 3$/);
    expect(await choice({ tags: ["service:web"] })).toMatch(/^[abc]$/);
  });

  test("takes a group by its allocation policy, its instance policy and its networks", async () => {
    const modify = (group, body) => cluster.run("PUT", `/2/groups/${group}/modify`, body);
    await cluster.run("POST", "/2/groups", { group_name: "spare", alloc_policy: "last_resort" });
    await cluster.run("PUT", "/2/groups/spare/assign-nodes", { nodes: ["c"] });
    await cluster.create("one", sized(512, { pnode: "a" }));
    await cluster.create("two", sized(256, { pnode: "b" }));
    expect([await choice(), await choice(sized(2048)), await choice({ group_name: "spare" })]).toEqual([
      "b",
      "c",
      "c",
    ]);

    await cluster.run("POST", "/2/networks", { network_name: "pool", network: "10.9.0.0/24" });
    const link = { group_name: "spare", network_mode: "bridged", network_link: "br0" };
    await cluster.run("PUT", "/2/networks/pool/connect", link);
    expect(await choice({ nics: [{ network: "pool", ip: "pool" }] })).toBe("c");

    await modify("default", { ipolicy: { "disk-templates": ["file"] } });
    expect([await choice(), await choice({ ignore_ipolicy: true })]).toEqual(["c", "b"]);
    await modify("spare", { alloc_policy: "unallocable" });
    expect(await choice()).toMatch(/diskless is not allowed.*Group spare \(unallocable\)/);
    await modify("default", { ipolicy: { "disk-templates": ["file", "sharedfile", "diskless"] } });
    await cluster.run("PUT", "/2/groups/default/assign-nodes", { nodes: ["c"] });
    await cluster.run("PUT", "/2/networks/pool/disconnect", { group_name: "spare" });
    await cluster.run("DELETE", "/2/groups/spare");
  });
});

describe("jobs that run together", () => {
  test("fill a named node's memory, and no more", async () => {
    expect(await race(creations(8, sized(512, { pnode: "a" })))).toEqual({
      success: 4,
      insufficient_resources: 4,
    });
    expect(await guestCounts()).toEqual([4, 0, 0]);
  });

  test("leave the allocator's nodes the memory to lose any one of them", async () => {
    expect(await race(creations(12, sized(512)))).toEqual({ success: 8, insufficient_resources: 4 });
    expect((await guestCounts()).sort()).toEqual([2, 3, 3]);
    expect(await choice(sized(512))).toMatch(/FailN1: 3$/);
    expect(await choice({ beparams: { memory: 512, auto_balance: false } })).toMatch(/FailN1/);
  });

  test("are promised no more disk than a node has, though the files are sparse", async () => {
    const { blocks, bavail, bsize } = statfsSync(site.storage);
    const size = Math.floor((0.7 * bavail * bsize) / 2 ** 20);
    const fitting = Math.floor(Math.floor((blocks * bsize) / 2 ** 20) / size);
    const large = { disk_template: "file", disks: [{ size }], start: false, ignore_ipolicy: true };
    expect(await race(creations(fitting + 2, { ...large, pnode: "a" }))).toEqual({
      success: fitting,
      insufficient_resources: 2,
    });
    expect(await choice({ ...large, disks: [{ size: 2 * size }] })).toMatch(/FailDisk: 3/);
  });

  test.each([
    ["start", "", {}],
    ["start without that being remembered", "?no_remember=1", {}],
    ["start with more memory for once", "", { beparams: { maxmem: 1024 } }],
  ])("%s only as many guests as fit", async (_what, query, body) => {
    await race(creations(4, sized(body.beparams ? 128 : 1024, { pnode: "a", start: false })));
    const startups = [0, 1, 2, 3].map((at) => ["PUT", `/2/instances/vm${at}/startup${query}`, body]);
    expect(await race(startups)).toEqual({ success: 2, insufficient_resources: 2 });
  });

  test("migrate only as many guests as fit", async () => {
    for (const [at, pnode] of ["a", "a", "b", "b"].entries())
      await cluster.create(`vm${at}`, sized(1024, { pnode }));
    const moves = [0, 1, 2, 3].map((at) => ["PUT", `/2/instances/vm${at}/migrate`, { target_node: "c" }]);
    expect(await race(moves)).toEqual({ success: 2, insufficient_resources: 2 });
    expect((await hosts.c.guests()).size).toBe(2);
  });
});
