/** Jobs that fail, are cut short, or are only tried. For crashes at every point, see cluster-steps.long.test.ts. */
import { expect, test } from "vitest";
import { commands } from "../../src/bridges/protocol/commands.ts";
import { creation } from "../support/cluster.ts";
import { LOSSES, useJobOrdeal } from "../support/job-ordeal.ts";

const ordeal = useJobOrdeal();
const { site } = ordeal;

test.each(["create", "migrate", "remove"])("%s leaves nothing behind, whichever step fails", async (line) => {
  expect(await ordeal.failEach(line)).toBeGreaterThanOrEqual(4);
});

test.each([
  ["the control plane is killed", "migration.finish"],
  ["the bridges are killed before they journal the outcome", "migration.receive"],
])("a migration goes on when %s after %s", async (crash, after) => {
  const isChosen = ({ step, point }) => step === after && point.endsWith("after");
  expect(await ordeal.crashAt("migrate", crash, isChosen)).toBe(1);
});

test("a start that is recorded only after its host has rebooted is not taken for a running guest", async () => {
  const points = await ordeal.pointsOf("create");
  const { point } = points.findLast(({ step }) => step === "guest.start");
  expect((await ordeal.run("create", { stop: point }, LOSSES["host a reboots"])).status).toBe("success");
});

test("a guest that a failed step stopped just after its start is seen to be down, and restarted", async () => {
  const points = await ordeal.pointsOf("failover");
  const { point } = points.findLast(({ step }) => step === "failover.halt");
  expect((await ordeal.run("failover", { fail: point })).status).toBe("error");
});

test("a dry run changes no table but that of jobs, and nothing on a host", async () => {
  const { cluster, wiretap, fittings } = site;
  const [{ path: up }, { path: down }] = await Promise.all([
    site.create("up", "a"),
    site.create("down", "a", { start: false }),
  ]);
  const { __version__, ...allocated } = creation("new", fittings);
  const requests = [
    ["POST", "/2/instances", creation("new", fittings)],
    ["POST", "/2/instances-multi-alloc", { instances: [allocated] }],
    ["DELETE", up],
    ["PUT", `${up}/migrate`],
    ["PUT", `${up}/migrate`, { cleanup: true }],
    ["PUT", `${up}/failover`],
    ["PUT", `${up}/shutdown`],
    ["POST", `${up}/reboot`],
    ["PUT", `${up}/modify`, { nics: [["add", { network: "tenant" }]] }],
    ["PUT", `${up}/modify`, { disks: [["add", { size: 8 }]] }],
    ["POST", `${up}/disk/0/grow`, { amount: 8 }],
    ["PUT", `${up}/export`, { mode: "local", destination: "b", long_sleep: true }],
    ["PUT", `${up}/tags?tag=new`],
    ["PUT", `${down}/startup`],
    ["PUT", `${down}/rename`, { new_name: "new", name_check: false, ip_check: false }],
    ["POST", `${down}/reinstall`, { os: "noop" }],
    ["PUT", `${down}/activate-disks`],
    ["POST", "/2/nodes/a/migrate"],
    ["POST", "/2/nodes/a/evacuate", { mode: "primary-only" }],
    ["POST", "/2/nodes/a/powercycle?force=1"],
    ["POST", "/2/nodes/b/modify", { offline: true }],
    ["POST", "/2/groups", { group_name: "new" }],
    ["POST", "/2/networks", { network_name: "new", network: "10.9.0.0/24" }],
    ["PUT", "/2/modify", { candidate_pool_size: 1 }],
  ];
  const everything = async () => {
    // Hosts report their free space, and the time of each sighting, whenever they like.
    const { cluster_jobs, cluster_hosts, cluster_sightings, change_log, sqlite_sequence, ...tables } =
      await ordeal.record();
    const entries = change_log.filter(({ type }) => !/^cluster\.(job\.|node\.report)/.test(type));
    const guests = await Promise.all(Object.values(site.hosts).map((host) => host.guests()));
    return { jobs: cluster_jobs.length, tables, entries, guests, files: site.stored() };
  };
  const before = await everything();
  wiretap.commands.clear();
  for (const [method, path, body] of requests)
    await cluster.run(method, `${path}${path.includes("?") ? "&" : "?"}dry-run=1`, body);
  expect(await everything()).toEqual({ ...before, jobs: before.jobs + requests.length });
  const sent = [...wiretap.commands.values()].map(({ name }) => name);
  expect(sent.filter((name) => !("query" in commands[name]))).toEqual([]);
});
