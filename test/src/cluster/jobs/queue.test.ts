/** The queue, with a host on which an installation lasts until the test lets it end. */
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { BridgeProcess } from "../../../support/bridge-process.ts";
import { clusterOf, creation } from "../../../support/cluster.ts";
import { ADMIN_PASSWORD, basic, useRackwire } from "../../../support/rackwire.ts";

const rackwire = useRackwire();
const cluster = clusterOf(rackwire);
const folder = mkdtempSync(join(tmpdir(), "queue-"));
const PATIENT = { timeout: 30_000, interval: 25 };
let bridge;

beforeAll(async () => {
  mkdirSync(join(folder, "os/gated"), { recursive: true });
  writeFileSync(join(folder, "os/gated/ganeti_api_version"), "10\n");
  const script = `#!/bin/sh\nwhile [ -d ${folder} ] && [ ! -e "${folder}/$INSTANCE_NAME" ]; do sleep 0.1; done\n`;
  for (const name of ["create", "export", "import", "rename"])
    writeFileSync(join(folder, "os/gated", name), script, { mode: 0o755 });
  const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name: "slow" });
  const hypervisor = {
    name: "slow",
    address: "192.0.2.50",
    hypervisors: ["fake"],
    cpus: 64,
    os_search_path: [join(folder, "os")],
    file_storage_paths: [{ path: "/srv/ganeti/file-storage", kept_in: join(folder, "disks") }],
  };
  bridge = await new BridgeProcess({ url: rackwire.url, token, hardware_types: [], hypervisor }).start();
  await vi.waitFor(() => cluster.get("/2/nodes/slow/tags"), PATIENT);
});
afterEach(async () => {
  for (const { uri } of await cluster.get("/2/filters")) await rackwire.ok("DELETE", uri);
});
afterAll(async () => {
  await bridge.stop();
  rmSync(folder, { recursive: true });
});

const show = (id) => cluster.get(`/2/jobs/${id}`);
const statusOf = async (id) => (await show(id)).status;
const reaches = (id, status) => vi.waitUntil(async () => (await statusOf(id)) === status, PATIENT);
const outcome = async (id) => (await cluster.ended(id)).status;
const addRule = (action, predicates, priority = 0) =>
  rackwire.ok("POST", "/2/filters", { action, predicates, priority });
const because = (text) => [["reason", ["==", "reason", text]]];
const tag = (name, query = "", body = undefined) => rackwire.ok("PUT", `/2/tags?tag=${name}${query}`, body);

/** Jobs take their first turns in order, so once a later one has ended the others have been judged. */
async function statuses(...ids) {
  await cluster.run("PUT", "/2/redistribute-config");
  return Promise.all(ids.map(statusOf));
}

/** Starts a job that holds the instance's lock until `finish`. */
async function install(name, query = "") {
  const more = { os_type: "gated", pnode: "slow", disk_template: "file", disks: [{ size: 1 }], start: false };
  const id = await rackwire.ok("POST", `/2/instances${query}`, creation(name, more));
  await reaches(id, "running");
  return {
    id,
    async finish() {
      writeFileSync(join(folder, name), "");
      expect(await outcome(id)).toBe("success");
    },
  };
}

async function orderOfEnding(ids) {
  await Promise.all(ids.map(cluster.ended));
  const ends = (await rackwire.changes()).filter(({ type }) => type === "cluster.job.success");
  return ends.map((entry) => Number(entry.resource_id)).filter((id) => ids.includes(id));
}

/** A GET with a body, as Ganeti's client sends it. */
const wait = (id, previous_job_info) =>
  new Promise((resolve, reject) => {
    const body = JSON.stringify({ fields: ["status"], previous_job_info, previous_log_serial: 1000 });
    const headers = { "Content-Type": "application/json", "Content-Length": body.length };
    const options = { headers: { ...basic("admin", ADMIN_PASSWORD), ...headers }, rejectUnauthorized: false };
    request(`${rackwire.tlsUrl}/2/jobs/${id}/wait`, options, (answer) => resolve(json(answer)))
      .on("error", reject)
      .end(body);
  });

test("jobs that wait for a lock get it by priority, and can be cancelled until then", async () => {
  const holder = await install("locked");
  const ids = [];
  for (const priority of [10, 0, -10, 0])
    ids.push(await rackwire.ok("PUT", `/2/instances/locked/tags?tag=p${ids.length}`, { priority }));
  const [low, normal, high, unwanted] = ids;
  expect(await statuses(...ids)).toEqual(["waiting", "waiting", "waiting", "waiting"]);
  expect((await rackwire.ok("DELETE", `/2/jobs/${unwanted}`))[0]).toBe(true);
  expect((await rackwire.ok("DELETE", `/2/jobs/${holder.id}`))[0]).toBe(false);
  await holder.finish();
  expect(await orderOfEnding(ids)).toEqual([high, normal, low]);
  expect((await cluster.get("/2/instances/locked/tags")).sort()).toEqual(["p0", "p1", "p2"]);
});

test("a job stays queued until what it depends on has ended as it asked", async () => {
  const rule = await addRule("PAUSE", because("first"));
  const [first, dropped] = [await tag("first", "&reason=first"), await tag("dropped", "&reason=first")];
  const after = (id, ...wanted) => tag("later", "", { depends: [[id, wanted]] });
  const ids = [await after(first, "success"), await after(first, "error"), await after(dropped)];
  expect(await statuses(...ids)).toEqual(["queued", "queued", "queued"]);
  expect(await rackwire.ok("DELETE", `/2/jobs/${dropped}`)).toEqual([true, `Dequeued job ${dropped}`]);
  await rackwire.ok("DELETE", `/2/filters/${rule}`);
  expect(await Promise.all(ids.map(outcome))).toEqual(["success", "error", "canceled"]);
  expect(await outcome(await after(999_999))).toBe("error");
});

test("a job's reason trail names the user's reason, the route and the opcode", async () => {
  const { id, ops } = await cluster.job("PUT", "/2/redistribute-config?reason=why");
  expect(ops[0].reason).toEqual([
    ["gnt:user", "why", expect.any(Number)],
    ["gnt:library:rlib2:redist_config", "", expect.any(Number)],
    ["gnt:opcode:cluster_redist_conf", `job=${id};index=0`, expect.any(Number)],
  ]);
});

test("a wait answers at once with news, and otherwise when there is some", async () => {
  await addRule("PAUSE", because("waited"));
  const id = await tag("waited", "&reason=waited");
  expect(await wait(id, null)).toEqual({ job_info: ["queued"], log_entries: [] });
  const waiting = wait(id, ["queued"]);
  await statuses();
  await rackwire.ok("DELETE", `/2/jobs/${id}`);
  expect(await waiting).toEqual({ job_info: ["canceled"], log_entries: [] });
});

test("a job beyond max_running_jobs stays queued, so a rule can still hold it back", async () => {
  await cluster.run("PUT", "/2/modify", { max_running_jobs: 1 });
  const running = await install("only");
  const id = await rackwire.ok(
    "POST",
    "/2/instances?reason=surplus",
    creation("surplus", { pnode: "node1" }),
  );
  expect(await statuses(id)).toEqual(["queued"]);
  const rule = await addRule("PAUSE", because("surplus"));
  await running.finish();
  await cluster.run("PUT", "/2/modify", { max_running_jobs: 20 });
  expect(await statuses(id)).toEqual(["queued"]);
  await rackwire.ok("DELETE", `/2/filters/${rule}`);
  expect(await outcome(id)).toBe("success");
});

describe("a filter rule", () => {
  test("is added, shown, replaced with a new watermark, and deleted", async () => {
    const watermark = await tag("mark");
    const predicates = because("x");
    const uuid = await rackwire.ok("POST", "/2/filters", { predicates, reason: [["me", "why", 1]] });
    const uri = `/2/filters/${uuid}`;
    const reason_trail = [["me", "why", 1], expect.any(Array)];
    const rule = { uuid, watermark, priority: 0, predicates, action: "CONTINUE", reason_trail };
    expect(await cluster.get("/2/filters")).toEqual([{ uuid, uri }]);
    expect(await cluster.get("/2/filters?bulk=1")).toEqual([rule]);
    await tag("mark");
    expect(await rackwire.ok("PUT", uri, { action: ["RATE_LIMIT", 2] })).toBe(uuid);
    const replaced = { watermark: watermark + 1, predicates: [], action: ["RATE_LIMIT", 2] };
    expect(await cluster.get(uri)).toMatchObject(replaced);
    expect(await rackwire.ok("DELETE", uri)).toBe(null);
    for (const method of ["GET", "DELETE"]) expect((await rackwire.request(method, uri)).status).toBe(404);
  });

  test.each([
    [{ colour: 1 }, "colour"],
    [{ priority: -1 }, "priority"],
    [{ action: ["RATE_LIMIT", 0] }, "action"],
    [{ reason: ["x"] }, "reason"],
    [{ predicates: [["user", null]] }, "predicates"],
    [{ predicates: [["jobid", ["=", "number", 1]]] }, "number"],
    [{ predicates: [["jobid", ["~", "id", 1]]] }, "~"],
  ])("is refused as %j", async (rule, named) => {
    const { status, body } = await rackwire.request("POST", "/2/filters", rule);
    expect([status, body.message]).toEqual([400, expect.stringContaining(named)]);
    expect(await cluster.get("/2/filters")).toEqual([]);
  });

  test("that rejects cancels queued and new jobs, unless an earlier rule accepts them", async () => {
    const rule = await addRule("PAUSE", because("doomed"), 5);
    const queued = await tag("doomed", "&reason=doomed");
    await addRule("CONTINUE", []);
    await addRule("ACCEPT", [["opcode", ["=[]", "tags", "spared"]]], 1);
    await rackwire.ok("PUT", `/2/filters/${rule}`, { action: "REJECT", priority: 5 });
    const ids = [queued, await tag("doomed"), await tag("spared")];
    expect(await Promise.all(ids.map(outcome))).toEqual(["canceled", "canceled", "success"]);
    expect(await cluster.get("/2/tags")).not.toContain("doomed");
  });

  test("that pauses spares jobs that have started, and the rest then start by priority", async () => {
    const running = await install("spared");
    const rule = await addRule("PAUSE", [["opcode", ["!=", "OP_ID", "OP_CLUSTER_REDIST_CONF"]]]);
    const [low, high] = [await tag("low", "", { priority: 10 }), await tag("high", "", { priority: -10 })];
    await running.finish();
    expect(await statuses(low, high)).toEqual(["queued", "queued"]);
    await rackwire.ok("DELETE", `/2/filters/${rule}`);
    expect(await orderOfEnding([low, high])).toEqual([high, low]);
  });

  test("that limits the rate counts jobs that began before it, and before a restart", async () => {
    const running = await install("counted", "?reason=limited");
    await addRule(["RATE_LIMIT", 1], because("limited"));
    const low = await tag("low", "&reason=limited");
    const high = await tag("high", "&reason=limited", { priority: -10 });
    expect(await statuses(low, high)).toEqual(["queued", "queued"]);
    await rackwire.kill();
    await rackwire.start();
    expect(await statuses(low, high)).toEqual(["queued", "queued"]);
    await running.finish();
    expect(await orderOfEnding([low, high])).toEqual([high, low]);
  });
});

test("the reason rate-limit:N:NAME lets N such jobs run at once", async () => {
  const running = await install("bucketed", "?reason=rate-limit:1:a");
  const ids = [await tag("same", "&reason=rate-limit:1:a"), await tag("other", "&reason=rate-limit:1:b")];
  expect(await statuses(...ids)).toEqual(["queued", "success"]);
  await running.finish();
  expect(await outcome(ids[0])).toBe("success");
});
