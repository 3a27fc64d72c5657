import { expect, test } from "vitest";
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
