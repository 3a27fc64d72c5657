/** Metrics, logs and the erasure trail of one site. Later tests look at the work that earlier ones did. */
import { randomUUID } from "node:crypto";
import { describe, expect, it, vi } from "vitest";
import { creation } from "../support/cluster.ts";
import { createProject, createUser } from "../support/identity.ts";
import { linesOf, useMonitoredSite } from "../support/monitoring.ts";
import { ADMIN_PASSWORD, basic } from "../support/rackwire.ts";
import { BRIDGE_NAME, until } from "../support/site.ts";

const site = useMonitoredSite({ size: 3, settings: { disk_erasure: { random_passes: 3 } } });
const { rackwire, cluster } = site;
const REQUESTS = "rackwire_http_requests_total";
const NODE_STEPS = "rackwire_node_step_duration_seconds";
const eventually = { timeout: 30_000, interval: 50 };

const set = (settings) => rackwire.ok("PATCH", "/rackwire/v1/settings", settings);
const idOf = ({ headers }) => headers.get("x-openstack-request-id");
const sending = (id) => ({ headers: { "X-OpenStack-Request-ID": id } });
const linesFor = (process, id) => linesOf(process).filter(({ request_id }) => request_id === id);
const entries = async ({ uuid }, type) =>
  (await rackwire.changes(uuid)).filter((each) => type.test(each.type));

describe("after a deployment", () => {
  const ownId = `req-${randomUUID()}`;
  let machine;
  let requestId;

  it("the id that the client sent leads to the Worker's line, and both ids to the BMC's requests", async () => {
    machine = await site.prepare();
    const path = `/v1/nodes/${machine.name}/states/provision`;
    requestId = idOf(await rackwire.request("PUT", path, { target: "active" }, sending(ownId)));
    expect(await rackwire.settled(machine.name)).toMatchObject({ provision_state: "active" });

    const { users } = await rackwire.ok("GET", "/v3/users?name=admin");
    expect(linesOf(rackwire.process).filter((line) => line.global_request_id === ownId)).toEqual([
      {
        time: expect.stringMatching(/^\d{4}-.*Z$/),
        level: "info",
        message: "Request answered",
        request_id: requestId,
        global_request_id: ownId,
        api: "baremetal",
        route: "/v1/nodes/:node/states/provision",
        method: "PUT",
        status: 202,
        duration_ms: expect.any(Number),
        actor: users[0].id,
        project: null,
      },
    ]);
    const lines = linesFor(site.bridge.process, requestId);
    expect(lines).toContainEqual(
      expect.objectContaining({
        message: "BMC request",
        protocol: "redfish",
        operation: expect.stringMatching(/^POST \/redfish\/.*ComputerSystem\.Reset$/),
        outcome: "success",
      }),
    );
    expect(lines).toContainEqual(
      expect.objectContaining({ message: "Command done", name: "agent.write-image" }),
    );
    expect(lines.map(({ message }) => message)).toContain("downloading");
    expect(new Set(lines.map((line) => line.global_request_id))).toEqual(new Set([ownId]));
  });

  it("each step's entry has its kind and duration, and the histogram has the same", async () => {
    const steps = await entries(machine, /^rackwire\.node\.step\.end$/);
    const deploying = steps.filter(({ payload }) => payload.kind === "deploy");
    expect(new Set(deploying.map(({ request_id }) => request_id))).toEqual(new Set([requestId]));
    const { payload } = deploying.find((each) => each.payload.step === "deploy.write_image");
    expect(payload).toMatchObject({ work: expect.any(String), duration_ms: expect.any(Number) });

    const seen = await site.scrape();
    const labels = { kind: "deploy", step: "deploy.write_image", outcome: "success" };
    expect(seen.sum(`${NODE_STEPS}_count`, labels)).toBe(1);
    expect(seen.sum(`${NODE_STEPS}_sum`, labels)).toBeGreaterThanOrEqual(payload.duration_ms / 1000);
    expect(seen.sum(`${NODE_STEPS}_count`, { outcome: "success" })).toBe(steps.length);
  });

  it("nodes are counted by provision state, power state and maintenance", async () => {
    const enrol = () => rackwire.enrol({ driver: "redfish" });
    const [{ uuid }] = [await enrol(), await enrol(), await enrol()];
    await rackwire.ok("PUT", `/v1/nodes/${uuid}/maintenance`, {});
    expect((await site.scrape()).text.match(/^rackwire_nodes{.*/gm)).toEqual([
      'rackwire_nodes{provision_state="active",power_state="power on",maintenance="false"} 1',
      'rackwire_nodes{provision_state="enroll",power_state="unknown",maintenance="false"} 2',
      'rackwire_nodes{provision_state="enroll",power_state="unknown",maintenance="true"} 1',
    ]);
  });

  it("the bridge has counted its commands, its BMC requests and its images", async () => {
    const seen = await site.scrapeBridge();
    const lines = linesOf(site.bridge.process);
    const logged = (message) => lines.filter((line) => line.message === message).length;
    const labels = { command: "agent.write-image", outcome: "done" };
    expect(seen.sum("rackwire_bridge_command_duration_seconds_count", labels)).toBe(1);
    expect(
      seen.sum("rackwire_bridge_bmc_request_duration_seconds_count", { protocol: "redfish" }),
    ).toBeGreaterThanOrEqual(logged("BMC request"));
    expect(seen.sum("rackwire_bridge_image_cache_downloads_total", { cache: "netboot" })).toBe(
      logged("downloading"),
    );
    expect(seen.sum("rackwire_bridge_image_cache_files")).toBe(logged("downloading"));
    expect(seen.sum("rackwire_bridge_image_cache_hits_total")).toBeGreaterThan(0);
    expect(seen.sum("rackwire_bridge_image_cache_bytes")).toBe(
      seen.sum("rackwire_bridge_image_cache_downloaded_bytes_total"),
    );
    expect(seen.sum("rackwire_bridge_tunnel_up")).toBe(1);
    expect(seen.sum("process_resident_memory_bytes")).toBeGreaterThan(0);
  });

  it("the id of a direct call to a node reaches the BMC's request", async () => {
    const id = idOf(await rackwire.request("GET", `/v1/nodes/${machine.name}/management/boot_device`));
    const lines = await until(() => linesFor(site.bridge.process, id)[0]);
    expect(lines).toMatchObject({ message: "BMC request", status: 200 });
    expect(lines).not.toHaveProperty("global_request_id");
  });

  it("rounds of power sync are counted, and their requests are not logged", async () => {
    const logged = () => linesOf(site.bridge.process).filter(({ message }) => message === "BMC request");
    const before = logged().length;
    await set({ power_sync_interval_seconds: 1 });
    const polled = async () => (await site.scrapeBridge()).sum("rackwire_bridge_power_sync_nodes");
    await expect.poll(polled, eventually).toBe(1);
    expect(
      (await site.scrapeBridge()).sum("rackwire_bridge_power_sync_duration_seconds_count"),
    ).toBeGreaterThan(0);
    expect(logged().length).toBe(before);
  });

  it("its erasure is in the audit trail, with the method, the options and the disks", async () => {
    const options = expect.objectContaining({ random_passes: 3, ata_secure_erase: true });
    const common = { kind: "clean", options, duration_ms: expect.any(Number) };
    expect(await entries(machine, /erase/)).toMatchObject([
      {
        type: "rackwire.node.erase.end",
        payload: { ...common, step: "deploy.erase_devices_metadata", method: "metadata", disks: null },
      },
      {
        type: "rackwire.node.erase.end",
        actor: expect.any(String),
        payload: {
          ...common,
          step: "deploy.erase_devices",
          method: "full",
          disks: [{ name: "/dev/sda", result: null }],
        },
      },
    ]);
  });
});

describe("an erasure", () => {
  it("that fails is recorded with its cause, and counted as an error", async () => {
    const machine = await site.prepare([]);
    machine.fault = "read-only-disk";
    await rackwire.provision(machine.name, "provide");
    const payload = {
      kind: "clean",
      duration_ms: expect.any(Number),
      cause: expect.stringContaining("read-only"),
    };
    expect(await entries(machine, /erase|step\.error/)).toMatchObject([
      { type: "rackwire.node.step.error", payload },
      { type: "rackwire.node.erase.error", payload: { ...payload, method: "metadata" } },
    ]);
    const labels = { step: "deploy.erase_devices_metadata", outcome: "error" };
    expect((await site.scrape()).sum(`${NODE_STEPS}_count`, labels)).toBe(1);
  });

  it("that is aborted is recorded as an error, with the options that it began with", async () => {
    const machine = await site.prepare([]);
    const hold = site.hold(machine, "command-done:erase_devices_metadata");
    await site.begin(machine, "provide");
    await hold.reached();
    await set({ disk_erasure: { random_passes: 7 } });
    await site.begin(machine, "abort");
    hold.release();
    await rackwire.settled(machine.name);
    expect(await entries(machine, /erase/)).toMatchObject([
      {
        type: "rackwire.node.erase.error",
        payload: { cause: "It was aborted by request.", options: { random_passes: 3 } },
      },
    ]);
    expect((await site.scrape()).sum(`${NODE_STEPS}_count`, { outcome: "aborted" })).toBe(1);
  });
});

describe("a cluster job", () => {
  it("carries its request's ids to the host, and is counted with its steps and its guest", async () => {
    const ownId = `req-${randomUUID()}`;
    const answer = await rackwire.request("POST", "/2/instances", creation("web1"), sending(ownId));
    expect(await cluster.ended(answer.body)).toMatchObject({ status: "success" });
    await cluster.failure("POST", "/2/instances", creation("web1"));
    expect(linesFor(site.bridge.process, idOf(answer))).toContainEqual(
      expect.objectContaining({ message: "Command done", name: "guests.start", global_request_id: ownId }),
    );

    const seen = await site.scrape();
    const opcode = "OP_INSTANCE_CREATE";
    for (const outcome of ["success", "error"])
      expect(seen.sum("rackwire_cluster_job_duration_seconds_count", { opcode, outcome })).toBe(1);
    expect(
      seen.sum("rackwire_cluster_step_duration_seconds_count", { opcode, outcome: "success" }),
    ).toBeGreaterThan(0);
    expect(seen.all("rackwire_cluster_instances")).toMatchObject([
      { labels: { admin_state: "up", state: "running" }, value: 1 },
    ]);
    expect(seen.sum("rackwire_cluster_hosts", { state: "online" })).toBe(1);
    expect(seen.sum(REQUESTS, { api: "cluster", route: "/2/instances", method: "POST" })).toBe(2);
  });

  it("is in the queue until it ends", async () => {
    const { body: job } = await rackwire.request("PUT", "/2/instances/web1/shutdown", {});
    await cluster.ended(job);
    await rackwire.ok("POST", "/2/filters", { predicates: [], action: "PAUSE" });
    await rackwire.ok("PUT", "/2/instances/web1/startup", {});
    const seen = await site.scrape();
    expect(seen.all("rackwire_cluster_jobs").map(({ labels, value }) => [labels.status, value])).toEqual([
      ["queued", 1],
      ["waiting", 0],
      ["running", 0],
    ]);
    expect(seen.sum("rackwire_cluster_oldest_job_age_seconds", { status: "queued" })).toBeGreaterThan(0);
    expect(seen.sum("rackwire_cluster_instances", { admin_state: "down", state: "stopped" })).toBe(1);
  });
});

describe("requests", () => {
  it("are counted once each, under a route's template, and nothing that a client typed is a label", async () => {
    const before = await site.scrape();
    const asked = [
      ["GET", "/v1/nodes/typed-1"],
      ["GET", "/baremetal/v1/nodes/typed-2.json"],
      ["GET", "/v2.0/networks/typed-3.json"],
      ["GET", "/typed-4"],
      ["PROPFIND", "/v1/nodes"],
      ["HEAD", "/v1/chassis"],
    ];
    for (const [method, path] of asked) await rackwire.request(method, path);
    const after = await site.scrape();
    const added = after
      .all(REQUESTS)
      .filter(({ labels }) => labels.api !== "rackwire")
      .map(
        ({ labels, value }) => `${Object.values(labels).join(" ")}: ${value - before.sum(REQUESTS, labels)}`,
      );
    expect(added.filter((line) => !line.endsWith(": 0")).sort()).toEqual([
      "baremetal /v1/chassis HEAD 200: 1",
      "baremetal /v1/nodes/:node GET 404: 2",
      "baremetal unmatched GET 404: 1",
      "baremetal unmatched other 405: 1",
      "network /v2.0/networks/:id GET 404: 1",
    ]);
    expect(after.text).not.toMatch(/typed|PROPFIND/);
  });

  it.each([
    ["none", []],
    ["errors", ["fault", "traced"]],
    ["changes", ["fault", "traced", "refusal", "write"]],
    ["all", ["fault", "traced", "refusal", "write", "read"]],
  ])("under request_log=%s these are logged: %j", async (request_log, wanted) => {
    await set({ request_log });
    const answers = {
      fault: await rackwire.request("PATCH", "/2/info", {}),
      traced: await rackwire.request("GET", "/v1/chassis", undefined, sending(`req-${randomUUID()}`)),
      refusal: await rackwire.request("GET", "/v1/chassis", undefined, { auth: {} }),
      write: await rackwire.request("POST", "/v1/chassis", {}),
      read: await rackwire.request("GET", "/v1/chassis", undefined, sending('req-1","level":"forged')),
    };
    await set({ request_log: "all" });
    const last = idOf(await rackwire.request("GET", "/2/info"));
    const logged = () =>
      Object.entries(answers).flatMap(([name, answer]) =>
        linesFor(rackwire.process, idOf(answer)).map(() => name),
      );
    await until(() => linesFor(rackwire.process, last).length);
    await expect.poll(logged, eventually).toEqual(wanted);
    expect(rackwire.process.output()).not.toContain("forged");
  });

  it("refuse a request_log that is not known", async () => {
    const { status, error } = await rackwire.request("PATCH", "/rackwire/v1/settings", {
      request_log: "debug",
    });
    expect([status, error]).toEqual([400, expect.stringContaining("request_log")]);
  });
});

it("a reader of the system may scrape with HTTP Basic, and a project's admin may not", async () => {
  const reader = await createUser(rackwire, { system: true, roles: ["reader"] });
  const tenant = await createUser(rackwire, { project: await createProject(rackwire), roles: ["admin"] });
  const scrape = (auth) => rackwire.request("GET", "/metrics", undefined, { auth });
  const { status, headers } = await scrape(basic(reader.name, reader.password));
  expect([status, headers.get("content-type")]).toEqual([200, "text/plain; version=0.0.4; charset=utf-8"]);
  expect([(await scrape(tenant.auth)).status, (await scrape({})).status]).toEqual([403, 401]);
});

it("the bridge serves nothing but its metrics, and none unless its config says so", async () => {
  expect((await fetch(new URL("/", site.metricsUrl))).status).toBe(404);
  expect((await fetch(site.metricsUrl, { method: "POST" })).status).toBe(405);
  expect(site.plainLog).not.toContain("metrics");
});

it("no secret is in a log or a metric, with every request logged", async () => {
  const { auth, password } = await createUser(rackwire, { system: true, roles: ["admin"] });
  const [machine] = site.rack.machines;
  await rackwire.request("POST", "/v3/auth/tokens", { auth: "body-secret" }, { auth: {} });
  await rackwire.request("GET", "/v1/nodes/path-secret?token=query-secret", undefined, { auth });
  await site.patch(machine, "/driver_info/redfish_password", "wrong-secret");
  const id = idOf(await rackwire.request("GET", `/v1/nodes/${machine.name}/management/boot_device`));
  await until(() => linesFor(site.bridge.process, id).some(({ status }) => status === 401));
  await until(() => linesFor(rackwire.process, id).length);
  const logs = JSON.stringify([linesOf(rackwire.process), linesOf(site.bridge.process)]);
  const seen = logs + (await site.scrape()).text + (await site.scrapeBridge()).text;
  const secrets = [ADMIN_PASSWORD, password, auth["X-Auth-Token"], site.bridge.config.token];
  for (const secret of [...secrets, machine.driverInfo.redfish_password, "-secret", "agent_token"])
    expect(seen).not.toContain(secret);
});

it("a webhook whose receiver is down has a backlog, and its name stays text", async () => {
  const url = new URL("/nowhere", site.metricsUrl).href;
  await set({ webhook_destinations: [url] });
  const body = { name: 'a "b" \\ c', url, types: ["baremetal.chassis.*"] };
  await rackwire.ok("POST", "/rackwire/v1/webhooks", body);
  await rackwire.ok("POST", "/v1/chassis", {});
  const labels = { name: String.raw`a \"b\" \\ c` };
  const seen = await vi.waitUntil(async () => {
    const now = await site.scrape();
    return now.sum("rackwire_webhook_consecutive_failures", labels) > 0 && now;
  }, eventually);
  expect(seen.sum("rackwire_webhook_enabled", labels)).toBe(1);
  expect(seen.sum("rackwire_webhook_backlog_entries", labels)).toBeGreaterThan(0);
  expect(seen.sum("rackwire_webhook_backlog_seconds", labels)).toBeGreaterThan(0);
});

it("the change log's head is the newest event's id, and a site with no OVN has no lag", async () => {
  const newest = async () => (await rackwire.ok("GET", "/rackwire/v1/events?limit=1")).cursor;
  const [before, seen, after] = [await newest(), await site.scrape(), await newest()];
  expect(seen.sum("rackwire_change_log_head")).toBeGreaterThanOrEqual(before);
  expect(seen.sum("rackwire_change_log_head")).toBeLessThanOrEqual(after);
  expect(seen.all("rackwire_ovn_state").filter(({ value }) => value)).toMatchObject([
    { labels: { state: "detached" } },
  ]);
  expect(seen.all("rackwire_ovn_lag_seconds")).toEqual([]);
});

it("no counter falls when the server is killed, and the bridge counts its reconnection", async () => {
  const before = await site.scrape();
  await rackwire.kill();
  const tunnel = async (name) => (await site.scrapeBridge()).sum(`rackwire_bridge_tunnel_${name}`);
  await expect.poll(() => tunnel("up"), eventually).toBe(0);
  await rackwire.start();
  const after = await site.scrape();
  const counters = before.samples.filter(({ name }) => /_(total|count|sum)$/.test(name));
  expect(counters.length).toBeGreaterThan(50);
  expect(counters.filter(({ name, labels, value }) => after.sum(name, labels) < value)).toEqual([]);
  await expect.poll(() => tunnel("up"), eventually).toBe(1);
  expect(await tunnel("reconnects_total")).toBe(1);
});

it("a bridge that goes away shows as disconnected, and its host as unreachable", async () => {
  const connected = async () => (await site.scrape()).all("rackwire_bridge_connected");
  const labels = { bridge: BRIDGE_NAME, conductor_group: "" };
  expect(await connected()).toMatchObject([{ labels, value: 1 }]);
  await site.bridge.kill();
  await expect.poll(connected, eventually).toMatchObject([{ labels, value: 0 }]);
  const seen = await site.scrape();
  expect(seen.sum("rackwire_bridge_disconnected_seconds")).toBeGreaterThan(0);
  expect(seen.sum("rackwire_cluster_hosts", { state: "unreachable" })).toBe(1);
});
