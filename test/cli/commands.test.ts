import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { Webhook } from "standardwebhooks";
import { beforeAll, describe, expect, test } from "vitest";
import { createProject, createUser } from "../support/identity.ts";
import { chassis, OvnWitness } from "../support/ovn-witness.ts";
import { launch } from "../support/process.ts";
import { useReceiver } from "../support/receiver.ts";
import { BRIDGE_NAME, until, useSite } from "../support/site.ts";

const site = useSite({ size: 6 });
const run = (...args) => site.rackwire.command(...args);
const failure = (message) => ({ code: 1, output: expect.stringMatching(message) });
const jsonLines = ({ stdout }) =>
  stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

describe("rackwire provision", () => {
  test("takes a node from enroll to active with the given image, and shows its steps", async () => {
    const machine = await site.enrol(undefined, { instance_info: {} });
    const { url, sha256 } = site.rack.images.disk;
    const hold = site.hold(machine, "command-done:write_image");
    const provision = site.rackwire.launch("provision", machine.name, "--image", url, "--checksum", sha256);
    await provision.waitFor(/\d s {2}wait call-back +write_image\n/);
    hold.release();
    expect(await provision.ended).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/sim-1 is active\.\n$/),
    });
    expect(machine.events).toContain("command-done:erase_devices");
    expect((await until(() => machine.booted)).sha256).toBe(sha256);

    expect(await run("provision", machine.name)).toMatchObject({ code: 0, stdout: "sim-1 is active.\n" });
    expect(await run("provision", machine.name, "--image", url)).toMatchObject(failure(/active already/));
  });

  test("fails with the node's error, and goes on from there when run again", async () => {
    const machine = await site.enrol(undefined, { automated_clean: false });
    const withChecksum = (checksum) => run("provision", machine.name, "--checksum", checksum);
    expect(await withChecksum("0".repeat(64))).toMatchObject(
      failure(/rackwire: Deployment failed .*checksum/),
    );
    expect(await withChecksum(site.rack.images.disk.sha256)).toMatchObject({ code: 0 });
  });

  test("names a node that does not exist", async () => {
    expect(await run("provision", "absent")).toMatchObject(
      failure(/^rackwire: Node absent could not be found/),
    );
  });

  test("says at once that the node's bridge is away", async () => {
    const machine = await site.enrol();
    await site.bridge.kill();
    await until(async () => (await site.node(machine)).conductor === null);
    const result = await run("provision", machine.name);
    await site.bridge.start();
    expect(result).toMatchObject(failure(/no bridge that serves this node is connected/));
  });
});

describe("rackwire bridge", () => {
  const accepts = async (token) => {
    const auth = { Authorization: `Bearer ${token}` };
    return (
      (await site.rackwire.request("GET", "/rackwire/v1/uplink/machines", undefined, { auth })).status === 200
    );
  };

  test("creates, lists, rotates and revokes, and prints only a token on standard output", async () => {
    const first = (await run("bridge", "create", "site-b", "--conductor-group", "hall-2")).stdout;
    expect(first).toMatch(/^\S+\n$/);
    expect(await accepts(first.trim())).toBe(true);
    const { stdout: table } = await run("bridge", "list");
    expect(table).toMatch(/site-a.*true.*redfish, idrac, ipmi/);
    expect(table).toMatch(/site-b.*hall-2.*false/);

    const second = (await run("bridge", "rotate", "site-b")).stdout;
    expect([await accepts(first.trim()), await accepts(second.trim())]).toEqual([false, true]);
    expect(await run("bridge", "revoke", "site-b")).toMatchObject({ code: 0 });
    expect(await accepts(second.trim())).toBe(false);
  });

  test.each([
    ["create", BRIDGE_NAME, /already exists/],
    ["create", "no spaces", /expected letters, digits/],
    ["rotate", "absent", /Bridge absent could not be found/],
    ["revoke", "absent", /Bridge absent could not be found/],
  ])("%s %s says why it cannot", async (action, name, message) => {
    expect(await run("bridge", action, name)).toMatchObject({ ...failure(message), stdout: "" });
  });
});

describe("rackwire settings", () => {
  const settings = async (...args) => JSON.parse((await run("settings", ...args)).stdout);

  test("takes JSON and plain text, and null for the default", async () => {
    await settings(
      "default_boot_mode=bios",
      "automated_clean=false",
      'clean_step_priorities={"deploy.x": 1}',
    );
    expect(await settings()).toMatchObject({
      default_boot_mode: "bios",
      automated_clean: false,
      clean_step_priorities: { "deploy.x": 1 },
    });
    expect(await settings("default_boot_mode=null")).toMatchObject({
      default_boot_mode: "uefi",
      automated_clean: false,
    });
  });

  test.each([
    ["colour=red", /no setting colour\. They are: .*automated_clean/],
    ["power_timeout_seconds=soon", /power_timeout_seconds/],
    ["automated_clean", /not of the form name=value/],
  ])("refuses %s, and changes nothing else", async (assignment, message) => {
    expect(await run("settings", "download_timeout_seconds=7", assignment)).toMatchObject(failure(message));
    expect((await site.rackwire.ok("GET", "/rackwire/v1/settings")).download_timeout_seconds).not.toBe(7);
  });
});

describe("status, why and events", () => {
  const STEERING = "\u001b[2J\u009b1m\u202e";
  const isSteering = (text) => /[\p{Cc}\p{Bidi_Control}]/u.test(text.replaceAll("\n", ""));
  let machine;
  let asReader;
  beforeAll(async () => {
    const project = await createProject(site.rackwire);
    const { id, password } = await createUser(site.rackwire, { project, roles: ["reader"] });
    const env = { OS_AUTH_URL: `${site.rackwire.url}/identity`, OS_USER_ID: id, OS_PASSWORD: password };
    asReader = (...args) => launch("rackwire", args, { env: { ...env, OS_PROJECT_ID: project.id } }).ended;
    machine = await site.prepare(["provide"], { automated_clean: false, lessee: project.id });
  });

  test("why says what a node waits for", async () => {
    machine.fault = "no-boot";
    await site.begin(machine, "active");
    await until(async () => (await site.node(machine)).provision_state === "wait call-back");
    const { code, stdout } = await run("why", machine.name);
    await site.rackwire.provision(machine.name, "abort");
    expect(stdout).toMatch(
      /Step: +deploy\.deploy\nNo progress: +since .*\nWaiting for: +the machine to boot/,
    );
    expect(stdout).toMatch(/Bridge: +site-a, connected/);
    expect(code).toBe(3);
  });

  test("why names the failed step, its cause and what to try, and saves the ramdisk's logs", async () => {
    machine.fault = "read-only-disk";
    const lines = jsonLines(await run("provision", machine.name, "--json"));
    expect(lines.at(-2)).toMatchObject({ provision_state: "deploy failed", seconds: expect.any(Number) });
    expect(lines.at(-1)).toEqual({
      node: machine.name,
      result: "failed",
      error: expect.stringMatching(/read-only/),
    });
    const file = join(site.rackwire.state, "logs.tar.gz");
    const { code, stdout } = await run("why", machine.name, "--json", "--save-logs", file);
    expect(JSON.parse(stdout)).toMatchObject({
      verdict: "attention",
      activity: null,
      failure: { step: "deploy.write_image", cause: lines.at(-1).error },
      next: [{ command: `rackwire provision ${machine.name}` }, {}],
    });
    expect(code).toBe(2);
    expect(gunzipSync(readFileSync(file)).length).toBeGreaterThan(0);
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test("status leads with what needs attention", async () => {
    const { code, stdout } = await run("status");
    expect(stdout).toMatch(
      new RegExp(`^Needs attention:\\n  - Node ${machine.name} .*read-only.*\\n +rackwire why`),
    );
    expect(stdout).toMatch(/Bridges: +1 connected\nNodes: +2 active, 1 enroll, 1 deploy failed\nOVN: +none/);
    expect(code).toBe(2);
  });

  test("status counts a child node too", async () => {
    const child = { name: "dpu", driver: "redfish", parent_node: machine.uuid };
    await site.rackwire.ok("POST", "/v1/nodes", child);
    const { stdout } = await run("status", "--json");
    await site.rackwire.ok("DELETE", "/v1/nodes/dpu");
    expect(JSON.parse(stdout).nodes).toMatchObject({ total: 5, states: { enroll: 2 } });
  });

  test("a project's reader gets its own part of each", async () => {
    const [status, why, events] = await Promise.all([
      asReader("status", "--json"),
      asReader("why", machine.name),
      asReader("events", "--json", "--since", "1h", "--type", "baremetal.node.create.end"),
    ]);
    expect(JSON.parse(status.stdout)).toMatchObject({
      attention: [{ section: "nodes", subject: machine.name }],
      nodes: { total: 1 },
      bridges: null,
      hosts: null,
    });
    expect(why).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(/Failed step: +deploy\.write_image/),
    });
    expect(why.stdout + status.stdout).not.toMatch(/read-only|Redacted/);
    expect(jsonLines(events)).toMatchObject([{ resource_id: machine.uuid }]);
  });

  test("users' text does not steer the terminal, and is whole in JSON", async () => {
    await site.rackwire.provision(machine.name, "deleted");
    await site.rackwire.ok("PUT", `/v1/nodes/${machine.name}/maintenance`, { reason: STEERING });
    const [why, json, refusal, status] = await Promise.all([
      run("why", machine.name),
      run("events", "--node", machine.name, "-n", "1", "--json"),
      run("why", STEERING),
      run("status"),
    ]);
    expect([why, json, refusal].map(({ output }) => isSteering(output))).toEqual([false, false, false]);
    expect(why).toMatchObject({ code: 0, stdout: expect.stringContaining("maintenance unset") });
    expect(jsonLines(json)[0].payload.maintenance_reason).toBe(STEERING);
    expect(refusal.code).toBe(1);
    expect(status).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^Nothing needs .*1 in maintenance/s),
    });
  });

  test("events follows a timeline, and ends quietly once its reader has gone", async () => {
    const following = site.rackwire.launch("events", "--follow", "--node", machine.name, "-n", "1");
    await following.waitFor(/entered maintenance/);
    await site.rackwire.ok("POST", "/v1/chassis", {});
    await site.rackwire.ok("DELETE", `/v1/nodes/${machine.name}/maintenance`);
    await following.waitFor(/left maintenance.*\n/);
    following.stdout.destroy();
    await site.patch(machine, "/description", "unread");
    const { code, output } = await following.ended;
    expect([code, output.split("\n").length]).toEqual([0, 3]);
  });

  test("events follows a node past the end of its name", async () => {
    await site.rackwire.ok("POST", "/v1/nodes", { driver: "redfish", name: "passing" });
    const following = site.rackwire.launch("events", "--follow", "--node", "passing");
    await following.waitFor(/passing was created/);
    await site.rackwire.ok("DELETE", "/v1/nodes/passing");
    await following.waitFor(/passing was deleted/);
    await following.kill();
  });

  test("events says when its cursor is not in the log", async () => {
    expect(await run("events", "--follow", "--after", "99999999")).toMatchObject({
      code: 2,
      stdout: "",
      output: expect.stringContaining("aged out"),
    });
  });
});

describe("rackwire webhook", () => {
  const receiver = useReceiver();
  beforeAll(() =>
    site.rackwire.ok("PATCH", "/rackwire/v1/settings", { webhook_destinations: [receiver.url] }),
  );

  test("prints only the secret on standard output, and shows a failing receiver", async () => {
    receiver.answers["/in"] = () => ({ status: 503, headers: { "Retry-After": "600" } });
    const { stdout } = await run(
      "webhook",
      "create",
      `${receiver.url}/in`,
      "--name",
      "audit",
      "--type",
      "rackwire.webhook.*",
    );
    const [{ body, headers }] = await receiver.got("/in", 1);
    expect(new Webhook(stdout.trim()).verify(body, headers).type).toBe("rackwire.webhook.create");
    expect(await run("webhook", "test", "audit")).toMatchObject({
      code: 2,
      stdout: expect.stringMatching(/failed +503/),
    });
    const [list, deliveries, status] = await Promise.all([
      run("webhook", "list"),
      run("webhook", "deliveries", "audit", "--json"),
      run("status"),
    ]);
    expect(list.stdout).toMatch(/audit +failing/);
    expect(JSON.parse(deliveries.stdout)).toMatchObject([{ event_id: null }, { status: 503 }]);
    expect(status.stdout).toMatch(/Webhook audit has been failing since .*answered 503/);
    expect((await run("webhook", "delete", "audit")).code).toBe(0);
    expect((await site.rackwire.ok("GET", "/rackwire/v1/webhooks")).webhooks).toEqual([]);
  });

  test("takes Nova's credentials from a cloud in clouds.yaml", async () => {
    const file = join(site.rackwire.state, "clouds.yaml");
    const auth = { auth_url: `${receiver.url}/v3`, username: "nova", project_name: "service" };
    const cloud = `  nova: ${JSON.stringify({ auth: { ...auth, password: "hush" } })}`;
    writeFileSync(file, readFileSync(file, "utf8").replace(/^clouds:$/m, `clouds:\n${cloud}`));
    const { output } = await run("webhook", "create", `${receiver.url}/v2.1`, "--nova", "nova", "--json");
    expect(JSON.parse(output)).toMatchObject({ kind: "nova", auth });
    expect(output).not.toContain("hush");
    await site.rackwire.ok("DELETE", `/rackwire/v1/webhooks/${JSON.parse(output).id}`);
  });
});

test("status and why tell of a bridge that is away, and status of OVN's troubles", async () => {
  const ovn = await new OvnWitness(site.rackwire).connect("witness");
  await ovn.claim();
  await ovn.observe({ chassis: [chassis("edge", { alive: false })] });
  Object.assign(ovn.status, { state: "halted", problem: "It is not ours." });
  await site.bridge.kill();
  await until(async () => (await site.node({ name: "sim-1" })).conductor === null);
  const [status, why] = await Promise.all([run("status", "--json"), run("why", "sim-1")]);
  ovn.close();
  expect(JSON.parse(status.stdout).attention.map(({ message }) => message)).toEqual([
    expect.stringMatching(/^Bridge site-a has been away since/),
    "No connected bridge serves 4 nodes.",
    "OVN is not being written: its state is halted. It is not ours.",
    "The OVN Controller Gateway agent on edge.example is down.",
  ]);
  expect(why).toMatchObject({ code: 2, stdout: expect.stringMatching(/Bridge: +site-a, away since/) });
});
