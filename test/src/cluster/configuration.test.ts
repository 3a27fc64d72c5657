/** The cluster's parameters, groups, networks and nodes, on one server. */
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { BridgeProcess } from "../../support/bridge-process.ts";
import { clusterOf, creation } from "../../support/cluster.ts";
import { useRackwire } from "../../support/rackwire.ts";

const rackwire = useRackwire();
const { get, run, job, failure, create, ended } = clusterOf(rackwire);
const setRole = (node, role, query = "") => run("PUT", `/2/nodes/${node}/role${query}`, JSON.stringify(role));
const roles = (...nodes) => Promise.all(nodes.map((node) => get(`/2/nodes/${node}/role`)));

describe("the cluster", () => {
  test("takes back the settings that it shows", async () => {
    const info = await get("/2/info");
    const names =
      "hvparams diskparams ndparams ipolicy master_netdev uid_pool drbd_helper vg_name file_storage_dir";
    await run("PUT", "/2/modify", Object.fromEntries(names.split(" ").map((name) => [name, info[name]])));
    expect(await get("/2/info")).toEqual({ ...info, mtime: expect.any(Number) });
  });

  test.each([
    { uid_pool: [[1, 2]] },
    { enabled_hypervisors: ["xen-pvm"] },
    { enabled_disk_templates: ["rbd"] },
    { instance_communication_network: "talk" },
  ])("refuses %j, and with it the whole change", async (change) => {
    const { message } = await failure("PUT", "/2/modify", { ...change, max_running_jobs: 3 });
    expect(message).toMatch(/^Rackwire does not support/);
    expect((await get("/2/info")).max_running_jobs).toBe(20);
  });

  test("shows its private OS parameters nowhere", async () => {
    const done = await job("PUT", "/2/modify", {
      osparams_private_cluster: { debian: { password: "hunter2" } },
    });
    expect(done.status).toBe("success");
    expect(JSON.stringify([done, await get("/2/info"), await rackwire.changes()])).not.toContain("hunter2");
  });
});

test("a group lasts while it has nodes, and holds its instances to its policy", async () => {
  const { ipolicy } = await get("/2/info");
  const [{ min, max }] = ipolicy.minmax;
  await run("POST", "/2/groups", {
    name: "rack",
    ipolicy: { minmax: [{ min, max: { ...max, "cpu-count": 1 } }] },
  });
  await run("PUT", "/2/groups/rack/assign-nodes", { nodes: ["node3"] });
  const wide = creation("wide", { pnode: "node3", beparams: { vcpus: 2 } });
  expect((await failure("POST", "/2/instances", wide)).message).toContain("cpu-count value 2");
  expect(await run("PUT", "/2/groups/rack/rename", { new_name: "row" })).toBe("row");
  expect((await failure("DELETE", "/2/groups/row")).code).toBe("wrong_state");
  await run("PUT", "/2/groups/default/assign-nodes", { nodes: [] });
  await run("DELETE", "/2/groups/row");
});

test("a pool gives each free address once, whoever asks at the same time", async () => {
  const network = { name: "lan", network: "192.0.2.8/29", gateway: "192.0.2.9" };
  await run("POST", "/2/networks", network);
  await run("PUT", "/2/networks/lan/connect", {
    group_name: "default",
    network_mode: "bridged",
    network_link: "br0",
  });
  const names = ["a", "b", "c"];
  const nics = [{ network: "lan", ip: "pool" }];
  const jobs = await Promise.all(names.map((name) => job("POST", "/2/instances", creation(name, { nics }))));
  const made = names.filter((_, index) => jobs[index].status === "success");
  const addresses = await Promise.all(
    made.map(async (name) => (await get(`/2/instances/${name}`))["nic.ips"]),
  );
  // The three nodes have .10 to .12.
  expect(addresses.flat().sort()).toEqual(["192.0.2.13", "192.0.2.14"]);
  expect((await failure("PUT", "/2/networks/lan/disconnect", { group_name: "default" })).code).toBe(
    "wrong_state",
  );
  for (const name of made) await run("DELETE", `/2/instances/${name}`);
  await run("PUT", "/2/networks/lan/disconnect", { group_name: "default" });
  await run("DELETE", "/2/networks/lan");
});

test("the master's title passes on when its node is drained", async () => {
  const { master } = await get("/2/info");
  expect(await setRole(master, "drained")).toEqual([
    ["master_candidate", "False"],
    ["drained", "True"],
  ]);
  await setRole(master, "regular");
  expect(await roles(master, (await get("/2/info")).master)).toEqual(["master-candidate", "master"]);
});

describe("a node with a bridge of its own", () => {
  let bridge;
  beforeAll(async () => {
    const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name: "far" });
    const hypervisor = {
      name: "far",
      address: "192.0.2.99",
      hypervisors: ["fake"],
      memory_mb: 2048,
      built_in_oses: ["noop"],
    };
    bridge = await new BridgeProcess({ url: rackwire.url, token, hypervisor }).start();
    await vi.waitFor(() => get("/2/nodes/far/role"), { timeout: 20_000 });
  });
  afterAll(() => bridge.stop());

  const untilConnected = (connected) =>
    vi.waitUntil(async () => (await get("/rackwire/v1/bridges/far")).connected === connected, {
      timeout: 20_000,
    });
  const fakeGuests = () => {
    const file = readdirSync(bridge.state, { recursive: true }).find((name) =>
      name.endsWith("fake-guests.json"),
    );
    return readFileSync(join(bridge.state, file), "utf8");
  };
  const remove = async () => ended((await rackwire.ok("DELETE", "/rackwire/v1/cluster/nodes/far")).job);

  test("is not overcommitted by a larger default memory", async () => {
    await create("one", { pnode: "far" });
    await create("two", { pnode: "far" });
    expect((await failure("PUT", "/2/modify", { beparams: { maxmem: 516 } })).code).toBe(
      "insufficient_resources",
    );
    await run("PUT", "/2/modify", { beparams: { maxmem: 512 } });
  });

  test("goes offline while a job hangs on it, which then fails", async () => {
    process.kill(bridge.process.pid, "SIGSTOP");
    const hanging = await rackwire.ok("PUT", "/2/instances/one/shutdown");
    await vi.waitUntil(async () => (await get(`/2/jobs/${hanging}`)).status === "running", {
      timeout: 20_000,
    });
    const next = await rackwire.ok("PUT", "/2/instances/one/tags?tag=next");
    const lock = { fields: ["mode", "owner", "pending"], qfilter: ["=", "name", "instance/one"] };
    await expect
      .poll(async () => (await rackwire.ok("PUT", "/2/query/lock", lock)).data[0].map(([, value]) => value), {
        timeout: 20_000,
      })
      .toEqual(["exclusive", [`${hanging}`], [["exclusive", [`${next}`]]]]);
    await setRole("far", "offline");
    expect((await ended(hanging)).opresult).toEqual([
      ["OpExecError", [expect.stringContaining("far is offline")]],
    ]);
    await bridge.kill();
    await untilConnected(false);
  });

  test("comes back only with its host, and after the commands that it missed", async () => {
    const { uuid } = await get("/2/instances/two");
    expect(fakeGuests()).toContain(uuid);
    await run("DELETE", "/2/instances/two", { ignore_failures: true });
    expect((await failure("POST", "/2/nodes/far/modify", { offline: false })).code).toBe("wrong_state");
    await bridge.start();
    await untilConnected(true);

    await run("POST", "/2/nodes/far/modify", { offline: false });
    expect(await roles("far")).toEqual(["master-candidate"]);
    expect(fakeGuests()).not.toContain(uuid);
  });

  test("is removed only once it is empty and offline", async () => {
    expect((await remove()).opresult[0][1][0]).toContain("Instance one");
    await run("DELETE", "/2/instances/one");
    expect((await remove()).opresult[0][1][0]).toContain("must be offline");
    await bridge.kill();
    await setRole("far", "offline");
    expect((await remove()).status).toBe("success");
    expect((await rackwire.request("GET", "/2/nodes/far/role")).status).toBe(404);
  });
});
