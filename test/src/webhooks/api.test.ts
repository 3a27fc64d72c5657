import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { afterEach, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { createProject, createUser } from "../../support/identity.ts";
import { networkAdmin } from "../../support/network.ts";
import { chassis, OvnWitness } from "../../support/ovn-witness.ts";
import { useRackwire } from "../../support/rackwire.ts";
import { eventually, useReceiver } from "../../support/receiver.ts";
import { outsideSubnet, routedSubnet } from "../../support/routing.ts";
import { restartAfter } from "../../support/stored-state.ts";

const PATH = "/rackwire/v1/webhooks";
const CHASSIS = "baremetal.chassis.create.end";
const rackwire = useRackwire();
const receiver = useReceiver();

const set = (settings) => rackwire.ok("PATCH", "/rackwire/v1/settings", settings);
const allow = () => set({ webhook_destinations: [`${receiver.url}/in`] });
const show = ({ id }) => rackwire.ok("GET", `${PATH}/${id}`);
const update = ({ id }, fields) => rackwire.ok("PATCH", `${PATH}/${id}`, fields);
const test = ({ id }) => rackwire.ok("POST", `${PATH}/${id}/test`);
const log = async ({ id }, query = "") =>
  (await rackwire.ok("GET", `${PATH}/${id}/deliveries${query}`)).deliveries;
const happen = async (description = "") => (await rackwire.ok("POST", "/v1/chassis", { description })).uuid;
const subjects = (requests) => requests.map(({ json }) => json.data.resource_id);
const verify = (secret, { body, headers }) => new Webhook(secret).verify(body, headers);

const once = (webhook, condition) =>
  eventually(async () => {
    const now = await show(webhook);
    return condition(now) && now;
  });

/** With a path of its own at the receiver, which answers with `answer`. */
async function create(fields = {}, answer = undefined, options = undefined) {
  const path = `/in/${randomUUID()}`;
  receiver.answers[path] = answer;
  const body = { url: receiver.url + path, types: [CHASSIS], ...fields };
  return { path, ...(await rackwire.ok("POST", PATH, body, options)) };
}

beforeEach(allow);
afterEach(async () => {
  for (const { id } of (await rackwire.ok("GET", PATH)).webhooks)
    await rackwire.ok("DELETE", `${PATH}/${id}`);
});

it("allows no destination until an admin does", async () => {
  await set({ webhook_destinations: null });
  const { status, error } = await rackwire.request("POST", PATH, { url: `${receiver.url}/in` });
  expect([status, error]).toEqual([400, expect.stringContaining("webhook_destinations")]);
});

it("refuses what it cannot do", async () => {
  const url = `${receiver.url}/in`;
  const auth = { auth_url: url, username: "nova", password: "hush", project_name: "service" };
  for (const body of [
    undefined,
    [],
    { url: `${receiver.url}/elsewhere` },
    { url: url.replace("//", "//user:hush@") },
    { url, types: ["a b"] },
    { url, name: "\u001b[2J" },
    { url, cursor: 1e9 },
    { url, secret: "hush" },
    { url, project_id: "none" },
    { url, auth },
    { url, kind: "nova" },
    { url, kind: "nova", auth, types: ["port.*"] },
    { url, kind: "nova", auth: { ...auth, project_name: undefined } },
    { url, kind: "nova", auth: { ...auth, auth_url: `${receiver.url}/elsewhere` } },
  ]) {
    const { status, text } = await rackwire.request("POST", PATH, body);
    expect([body, status]).toEqual([body, 400]);
    expect(text).not.toContain("hush");
  }
  expect((await rackwire.ok("GET", PATH)).webhooks).toEqual([]);
});

describe("a delivery", () => {
  it("is the event, signed, and neither the secret nor the path is told again", async () => {
    const webhook = await create({ name: "audit" });
    await rackwire.enrol();
    const uuid = await happen("café ☃");
    const [request] = await receiver.got(webhook.path, 1);
    const [event] = (await rackwire.ok("GET", `/rackwire/v1/events?resource_id=${uuid}`)).events;
    expect(verify(webhook.secret, request)).toEqual({ type: CHASSIS, timestamp: event.time, data: event });
    expect(await once(webhook, ({ lag }) => lag === 0)).toMatchObject({ state: "ok", last_error: null });
    expect(await log(webhook)).toMatchObject([
      { event_id: event.id, message_id: request.headers["webhook-id"], outcome: "delivered", status: 204 },
    ]);
    const changes = await rackwire.changes(webhook.id);
    expect(changes.map(({ type }) => type)).toEqual(["rackwire.webhook.create"]);
    expect(JSON.stringify(changes)).not.toContain(webhook.path);
    expect(JSON.stringify([changes, await show(webhook)])).not.toContain(webhook.secret);
  });

  it("that fails is repeated under one id, and is not overtaken", async () => {
    const statuses = [500];
    const webhook = await create({}, () => ({ status: statuses.shift() }));
    const [first, second] = [await happen(), await happen()];
    const requests = await receiver.got(webhook.path, 3);
    expect(subjects(requests)).toEqual([first, first, second]);
    expect(new Set(requests.map(({ headers }) => headers["webhook-id"])).size).toBe(2);
    await once(webhook, ({ lag }) => lag === 0);
    expect((await log(webhook)).map(({ attempt, outcome }) => [attempt, outcome])).toEqual([
      [1, "delivered"],
      [2, "delivered"],
      [1, "failed"],
    ]);
  });

  it("waits as Retry-After says, shows why, and can be skipped and replayed", async () => {
    const answers = [{ status: 503, headers: { "Retry-After": "3000" } }];
    const webhook = await create({}, () => answers.shift());
    const [first, second] = [await happen(), await happen()];
    const failing = await once(webhook, ({ state }) => state === "failing");
    expect(failing).toMatchObject({ failures: 1, last_error: "The receiver answered 503." });
    expect(failing.lag).toBeGreaterThanOrEqual(2);
    expect(Date.parse(failing.retry_at) - Date.parse(failing.failing_since)).toBeGreaterThanOrEqual(
      3_000_000,
    );

    await update(webhook, { cursor: (await log(webhook))[0].event_id });
    await once(webhook, ({ lag, state }) => lag === 0 && state === "ok");
    await update(webhook, { cursor: webhook.cursor });
    expect(subjects(await receiver.got(webhook.path, 4))).toEqual([first, second, first, second]);
  });

  it("follows no redirect", async () => {
    const webhook = await create({}, () => ({ status: 307, headers: { Location: "/in/moved" } }));
    expect(await test(webhook)).toMatchObject({ outcome: "failed", status: 307, event_id: null });
    expect(receiver.at("/in/moved")).toEqual([]);
    expect((await show(webhook)).state).toBe("ok");
  });

  it("to a silent receiver holds up no other, and times out", async () => {
    await set({ webhook_timeout_seconds: 60 });
    const [silent, other] = [await create({}, () => new Promise(() => {})), await create()];
    await happen();
    await receiver.got(silent.path, 1);
    await happen();
    await receiver.got(other.path, 2);
    expect(await log(silent)).toEqual([]);
    await set({ webhook_timeout_seconds: 1 });
    expect(await test(silent)).toMatchObject({
      status: null,
      detail: "The receiver did not answer within 1 s.",
    });
    await set({ webhook_timeout_seconds: null });
  });

  it("answered with 410 disables the webhook, which resumes from there once enabled", async () => {
    const statuses = [410];
    const webhook = await create({}, () => ({ status: statuses.shift() }));
    const first = await happen();
    expect((await once(webhook, ({ enabled }) => !enabled)).disabled_reason).toContain("410");
    expect((await rackwire.changes(webhook.id)).at(-1).type).toBe("rackwire.webhook.disable");
    const second = await happen();
    expect((await update(webhook, { enabled: true })).disabled_reason).toBe(null);
    expect(subjects(await receiver.got(webhook.path, 3))).toEqual([first, first, second]);
  });

  it("waits while its destination is not allowed", async () => {
    const webhook = await create();
    await set({ webhook_destinations: [] });
    await once(webhook, ({ last_error }) => last_error?.includes("not an allowed destination"));
    const uuid = await happen();
    expect((await rackwire.request("POST", `${PATH}/${webhook.id}/test`)).status).toBe(409);
    expect(receiver.at(webhook.path)).toEqual([]);
    await allow();
    expect(subjects(await receiver.got(webhook.path, 1))).toEqual([uuid]);
  });

  it("has both signatures during a rotation's overlap, and then only the new", async () => {
    const webhook = await create();
    const rotate = async (body) => (await rackwire.ok("PUT", `${PATH}/${webhook.id}/secret`, body)).secret;
    const second = await rotate();
    await test(webhook);
    const third = await rotate({ overlap_seconds: 0 });
    await test(webhook);
    const [during, after] = receiver.at(webhook.path);
    for (const secret of [webhook.secret, second]) {
      expect(verify(secret, during).type).toBe("rackwire.webhook.test");
      expect(() => verify(secret, after)).toThrow("No matching signature");
    }
    expect(verify(third, after).data).toEqual({ webhook_id: webhook.id });
  });

  it("is in a log that is paged", async () => {
    const webhook = await create();
    for (let count = 0; count < 3; count++) await test(webhook);
    const page = await rackwire.ok("GET", `${PATH}/${webhook.id}/deliveries?limit=2`);
    expect(page.deliveries.map(({ id }) => id)).toEqual([3, 2]);
    expect(await rackwire.ok("GET", page.next)).toMatchObject({ deliveries: [{ id: 1 }], next: null });
    expect(await log(webhook, "?outcome=failed")).toEqual([]);
  });
});

describe("a project's webhook", () => {
  let project;
  let member;
  beforeAll(async () => {
    project = await createProject(rackwire);
    member = { auth: (await createUser(rackwire, { project })).auth };
  });

  it("is its own to see and change, within a bound", async () => {
    const reader = { auth: (await createUser(rackwire, { project, roles: ["reader"] })).auth };
    const [own, foreign] = [await create({}, undefined, member), await create()];
    const status = async (who, ...request) => (await rackwire.request(...request, who)).status;
    expect((await rackwire.ok("GET", PATH, undefined, reader)).webhooks).toMatchObject([{ id: own.id }]);
    expect(await status(reader, "PATCH", `${PATH}/${own.id}`, {})).toBe(403);
    expect(await status(member, "PATCH", `${PATH}/${foreign.id}`, {})).toBe(404);
    expect(await status(member, "POST", PATH, { url: own.url, project_id: "other" })).toBe(403);
    await set({ webhooks_per_project: 3 });
    const raced = await Promise.all([1, 2, 3, 4].map(() => status(member, "POST", PATH, { url: own.url })));
    expect(raced.sort()).toEqual([201, 201, 409, 409]);
  });

  it("waits while policy keeps events from the project's readers", async () => {
    const override = (rules) => rackwire.ok("PUT", "/rackwire/v1/policy", { rules });
    await override({ "rackwire:events:get": "system_scope:all" });
    const webhook = await create({ types: [] }, undefined, member);
    await once(webhook, ({ last_error }) => last_error?.includes("rackwire:events:get"));
    expect(receiver.at(webhook.path)).toEqual([]);
    await override({});
    await receiver.got(webhook.path, 1);
  });

  it("gets only its events, waits while it is disabled, and goes with it", async () => {
    const webhook = await create({ types: [] }, undefined, member);
    const idle = await create({ enabled: false, project_id: project.id });
    await happen();
    await rackwire.enrol();
    const { uuid } = await rackwire.enrol({ owner: project.id });
    expect(subjects(await receiver.got(webhook.path, 3))).toEqual([webhook.id, idle.id, uuid]);

    await rackwire.ok("PATCH", `/v3/projects/${project.id}`, { project: { enabled: false } });
    await once(webhook, ({ last_error }) => last_error?.includes("disabled"));
    await rackwire.enrol({ owner: project.id });
    await rackwire.ok("DELETE", `/v3/projects/${project.id}`);
    await rackwire.ok("POST", "/rackwire/v1/sweep");
    expect((await rackwire.ok("GET", PATH)).webhooks).toEqual([]);
    expect(receiver.at(webhook.path)).toHaveLength(3);
  });
});

describe("a nova webhook", () => {
  const [KEYSTONE, NOVA] = ["/in/identity/v3/auth/tokens?nocatalog", "/in/v2.1/os-server-external-events"];
  const server = randomUUID();
  const compute = { device_id: server, device_owner: "compute:nova" };
  let token;
  let answers;
  let start;

  const told = async (count) =>
    (await receiver.got(NOVA, start + count)).slice(start).flatMap(({ json }) => json.events);
  const verdict = (status, code) => ({ status, json: { events: [{ code }] } });

  function createNova(auth = { username: "nova", password: "hush", project_name: "service" }) {
    [token, answers, start] = [randomUUID(), [], receiver.at(NOVA).length];
    receiver.answers[KEYSTONE] = ({ body }) =>
      body.includes("hush") ? { status: 201, headers: { "X-Subject-Token": token } } : { status: 401 };
    receiver.answers[NOVA] = ({ headers, json }) =>
      headers["x-auth-token"] === token
        ? (answers.shift() ?? {
            status: 200,
            json: { events: json.events.map((each) => ({ ...each, code: 200 })) },
          })
        : { status: 401 };
    const [url, auth_url] = [`${receiver.url}/in/v2.1`, `${receiver.url}/in/identity`];
    return rackwire.ok("POST", PATH, { kind: "nova", url, auth: { auth_url, ...auth } });
  }

  it("tells of a server's ports and floating IPs, as Neutron does", async () => {
    const admin = await networkAdmin(rackwire);
    const ovn = await new OvnWitness(rackwire).connect("witness");
    await ovn.claim();
    await ovn.observe({ chassis: [chassis("host")] });
    const outside = await outsideSubnet(admin);
    const { port: plain, newPort } = await routedSubnet(admin, outside);
    const webhook = await createNova();
    const [port, other] = [
      await newPort({ ...compute, "binding:host_id": "host.example" }),
      await newPort(compute),
    ];
    const report = (up) => ovn.observe({ ports: [port, plain].map(({ id }) => ({ id, up })) });

    await report(true);
    await told(1);
    await report(false);
    await told(2);
    await admin.update("ports", plain.id, { name: "of no server" });
    await admin.update("ports", port.id, { name: "renamed" });
    const floating = await admin.create("floatingips", {
      floating_network_id: outside.network_id,
      port_id: port.id,
    });
    await admin.update("floatingips", floating.id, { port_id: other.id });
    await admin.remove("floatingips", floating.id);
    await told(6);
    await admin.remove("ports", port.id);
    const event = (name, { id }, more = {}) => ({
      name: `network-${name}`,
      server_uuid: server,
      tag: id,
      ...more,
    });
    expect(await told(7)).toEqual([
      event("vif-plugged", port, { status: "completed" }),
      event("vif-unplugged", port, { status: "completed" }),
      ...[port, port, port, other, other].map((each) => event("changed", each)),
      event("vif-deleted", port),
    ]);
    expect(receiver.at(NOVA).at(-1).headers["openstack-api-version"]).toBe("compute 2.1");
    expect(receiver.at(KEYSTONE).map(({ json }) => json.auth)).toEqual([
      {
        identity: {
          methods: ["password"],
          password: { user: { name: "nova", domain: { name: "Default" }, password: "hush" } },
        },
        scope: { project: { name: "service", domain: { name: "Default" } } },
      },
    ]);
    expect(JSON.stringify([webhook, await log(webhook), await rackwire.changes(webhook.id)])).not.toMatch(
      /hush|whsec/,
    );
    ovn.close();
  });

  it("tells of an instance's power, drops what Nova does not know, and signs in again", async () => {
    const webhook = await createNova({
      application_credential_id: "abc",
      application_credential_secret: "hush",
    });
    const [bare, node] = [await rackwire.enrol(), await rackwire.enrol({ instance_uuid: server })];
    const power = async ({ uuid }, target) => {
      await rackwire.ok("PUT", `/v1/nodes/${uuid}/states/power`, { target });
      await rackwire.settled(uuid);
    };
    answers.push(verdict(207, 422), {
      status: 404,
      json: { itemNotFound: { message: "No instances found for any event" } },
    });
    await power(bare, "power on");
    await power(node, "power on");
    await power(node, "power off");
    await told(2);
    token = randomUUID();
    await power(node, "rebooting");
    expect(await told(4)).toEqual(
      ["ON", "OFF", "ON", "ON"].map((state) => ({
        name: "power-update",
        server_uuid: server,
        tag: `POWER_${state}`,
      })),
    );
    expect(receiver.at(NOVA).at(-1).headers["openstack-api-version"]).toBe("compute 2.76");
    await once(webhook, ({ lag }) => lag === 0);
    expect((await log(webhook)).map(({ outcome, detail }) => [outcome, detail.split(": ")[1]])).toEqual([
      ["delivered", "accepted."],
      ["dropped", "Nova has no such server."],
      ["dropped", "the server is on no host."],
    ]);
  });

  it("has a test that tells a wrong URL, role or password from success", async () => {
    const webhook = await createNova();
    answers.push(verdict(207, 404), { status: 404 }, { status: 403 });
    expect(await test(webhook)).toMatchObject({ outcome: "delivered" });
    expect(await test(webhook)).toMatchObject({
      outcome: "failed",
      detail: expect.stringContaining("endpoint"),
    });
    expect(await test(webhook)).toMatchObject({
      outcome: "failed",
      detail: expect.stringContaining("roles"),
    });
    await update(webhook, { auth: { ...webhook.auth, password: "wrong" } });
    expect((await test(webhook)).detail).toContain("Keystone answered 401");
  });
});

it("after a long stop, tells of the events that aged out, prunes the log, and moves to a new key", async () => {
  const webhook = await create({ enabled: false });
  await test(webhook);
  await happen();
  const through = (await rackwire.ok("GET", "/rackwire/v1/events?limit=1")).cursor;
  const kept = await happen();
  const file = join(rackwire.state, "secrets.json");
  const secrets = JSON.parse(readFileSync(file, "utf8"));
  writeFileSync(
    file,
    JSON.stringify({ ...secrets, keys: [Buffer.alloc(32, 7).toString("base64"), ...secrets.keys] }),
  );
  await restartAfter(
    rackwire,
    `delete from change_log where sequence <= ${through}`,
    `insert into webhook_deliveries with recursive ids(id) as (select 2 union all select id + 1 from ids where id < 1000)
      select '${webhook.id}', id, iif(id <= 10, 0, ${Date.now()}), 'old', null, 'old', 1, 'failed', null, null, 0 from ids`,
    "update webhook_deliveries set created_at = 0 where id = 1",
  );
  expect(await rackwire.ok("POST", "/rackwire/v1/keys/reseal")).toMatchObject({ resealed: 1, remaining: 0 });
  await rackwire.ok("POST", "/rackwire/v1/sweep");
  expect(await log(webhook, "?limit=1000")).toHaveLength(990);

  await update(webhook, { enabled: true });
  const [, gap, next] = await receiver.got(webhook.path, 3);
  expect(verify(webhook.secret, gap)).toMatchObject({
    type: "rackwire.webhook.gap",
    data: { after: webhook.cursor, through },
  });
  expect(subjects([next])).toEqual([kept]);
  await Promise.all(Array.from({ length: 10 }, () => test(webhook)));
  await once(webhook, ({ lag }) => lag === 0);
  expect((await log(webhook, "?before=15")).map(({ id }) => id)).toEqual([14, 13]);
});
