import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { Tunnel } from "../../../agent-bridge/tunnel.ts";
import { Client } from "../../../cli/client.ts";
import { MOST_UNREAD } from "../../../durable/outflow.ts";
import { fromBridge } from "../../../src/bridges/protocol/tunnel.ts";
import { UplinkPath } from "../../../src/bridges/protocol/uplink.ts";
import { eventually, recordedLog } from "../../agent-bridge/core-fixtures.ts";
import { fuzz, spoilJson, spoilText } from "../../support/fuzz.ts";
import { createUser } from "../../support/identity.ts";
import { ADMIN_PASSWORD, basic, useRackwire } from "../../support/rackwire.ts";
import { deafening, stalledPost } from "../../support/stalling.ts";
import { randomMessage } from "../bridges/protocol/random-messages.ts";

const rackwire = useRackwire(["--no-bridge"]);
const HELLO = { type: "hello", protocol: 1, software: "1", hardwareTypes: ["redfish"] };

/** For this test. */
async function set(name, value) {
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { [name]: value });
  onTestFinished(async () => {
    const client = new Client(rackwire.url, basic("admin", ADMIN_PASSWORD));
    await client.request("PATCH", "/rackwire/v1/settings", { [name]: null });
    // The first request after half a second has the limits read again.
    await sleep(600);
    await client.request("GET", "/v1");
  });
}

const untilStatus = (status, ...request) =>
  vi.waitUntil(async () => {
    const answer = await rackwire.request(...request);
    return answer.status === status && answer;
  }, eventually);

const PATHS = {
  "/v1/nodes": (_status) => ({ error_message: expect.stringContaining("faultstring") }),
  "/v2.0/networks": (status) => ({
    NeutronError: {
      type: { 414: "HTTPRequestURITooLong", 429: "HTTPTooManyRequests", 503: "HTTPServiceUnavailable" }[
        status
      ],
    },
  }),
  "/2/instances": (code) => ({ code, explain: expect.not.stringContaining("Unknown") }),
  "/v3/projects": (code) => ({ error: { code, title: expect.not.stringContaining("Internal") } }),
  "/rackwire/v1/events": (code) => ({ error: { code } }),
};

async function expectEachApiRefuses(status, message, options = {}) {
  for (const [path, bodyOf] of Object.entries(PATHS)) {
    const { body, error, headers } = await untilStatus(status, "GET", path, undefined, options);
    expect(body).toMatchObject(bodyOf(status));
    expect([error, headers.get("Retry-After")]).toEqual([
      expect.stringContaining(message),
      expect.stringMatching(/^[12]$/),
    ]);
  }
}

async function newBridge(name) {
  const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name, conductor_group: name });
  return { token, auth: { Authorization: `Bearer ${token}` } };
}

test("a URL that Cloudflare would refuse is refused here too", async () => {
  for (const [path, bodyOf] of Object.entries(PATHS))
    expect(await rackwire.request("GET", `${path}?name=${"x".repeat(16_384)}`)).toMatchObject({
      status: 414,
      body: bodyOf(414),
    });
  expect((await rackwire.request("GET", `/v2.0/networks?name=${"x".repeat(16_000)}`)).status).toBe(200);
});

test("a credential past its rate gets 429 and changes nothing, while others go on; our client waits", async () => {
  const { id, auth } = await createUser(rackwire, { system: true, roles: ["admin"] });
  await set("rate_per_credential", 1);
  await expectEachApiRefuses(429, "rate_per_credential", { auth });

  const statuses = [];
  const chassis = { description: id };
  for (let at = 0; at < 5; at++)
    statuses.push((await rackwire.request("POST", "/v1/chassis", chassis, { auth })).status);
  expect(statuses).toContain(429);
  await new Client(rackwire.url, auth).request("POST", "/v1/chassis", chassis);
  const made = (await rackwire.ok("GET", "/v1/chassis")).chassis.filter((each) => each.description === id);
  expect(made).toHaveLength(statuses.filter((status) => status === 201).length + 1);
});

test("a ramdisk's address past its rate is told to come back, in the way that the agent obeys", async () => {
  await set("rate_per_ramdisk_source", 1);
  const open = { auth: {} };
  const answers = [
    await untilStatus(429, "GET", "/v1/lookup?addresses=52:54:00:00:00:01", undefined, open),
    await untilStatus(429, "POST", "/v1/heartbeat/node", {}, open),
    await untilStatus(503, "POST", "/v1/continue_inspection", {}, open),
  ];
  for (const { error, headers } of answers)
    expect([error, headers.has("Retry-After")]).toEqual([
      expect.stringContaining("rate_per_ramdisk_source"),
      true,
    ]);
});

test("with too many requests in flight users get 503, health and reports go on, and it mends by itself", async () => {
  const bridge = await newBridge("reporting");
  await set("max_requests_in_flight", 2);
  const stall = () => stalledPost(`${rackwire.url}/v1/chassis`, basic("admin", ADMIN_PASSWORD), {});
  const stalled = [];
  await vi.waitUntil(
    async () => {
      stalled.push(stall());
      return (await rackwire.request("GET", "/v1/chassis")).status === 503;
    },
    { ...eventually, interval: 100 },
  );
  await expectEachApiRefuses(503, "2 requests in flight");

  const report = { reports: [{ type: "connected" }] };
  expect((await rackwire.request("POST", UplinkPath.reports, report, bridge)).status).toBe(204);
  expect((await rackwire.request("GET", "/healthcheck")).status).toBe(200);
  expect((await rackwire.request("GET", "/v1")).status).toBe(200);
  for (const each of stalled) each.hangUp();
  await untilStatus(201, "POST", "/v1/chassis", {});
});

describe("one address with no credentials that keeps back its bodies shuts out no other", () => {
  const post = (path, from, bytes) => stalledPost(rackwire.url + path, {}, { a: "x".repeat(bytes) }, from);

  test("from signing in", async () => {
    await set("max_requests_in_flight", 2);
    const signIn = (from) => post("/v3/auth/tokens", from, 1);
    await vi.waitUntil(async () => {
      const stalled = [signIn("127.0.0.1"), signIn("127.0.0.1")];
      await sleep(100);
      if ((await rackwire.request("GET", "/v3")).status === 503) return true;
      for (const each of stalled) each.hangUp();
    }, eventually);
    await expect.poll(() => signIn("127.0.0.2").finish(), eventually).toBe(400);
  });

  test("from reporting an inspection", async () => {
    const path = "/v1/continue_inspection";
    function isHeldUp() {
      for (let at = 0; at < 5; at++) post(path, "127.0.0.1", 1_000_000);
      return Promise.race([post(path, "127.0.0.1", 20_000).finish(), sleep(500, "held up")]);
    }
    await expect.poll(isHeldUp, eventually).toBe("held up");
    expect(await post(path, "127.0.0.2", 20_000).finish()).toBe(400);
  });
});

describe("a bridge", () => {
  const PASSWORD = "x".repeat(500_000);
  const nodeOf = (conductor_group, redfish_password) =>
    rackwire.enrol({
      driver: "redfish",
      conductor_group,
      driver_info: { redfish_address: "https://192.0.2.1", redfish_username: "u", redfish_password },
    });
  const askBmc = ({ uuid }) => rackwire.request("GET", `/v1/nodes/${uuid}/management/boot_device`);
  const ANSWER = { status: "done", value: { device: "pxe", persistent: false } };

  test("that stops reading is sent only so much, and is served again once it reads", async () => {
    const [{ token }, way, log] = [await newBridge("deaf"), await deafening(rackwire.url), recordedLog()];
    const tunnel = new Tunnel({
      controlPlane: { url: way.url, token },
      hello: HELLO,
      log,
      onWelcome() {},
      onCommand: async () => ANSWER,
    });
    onTestFinished(() => tunnel.stop());
    await expect.poll(log.text, eventually).toMatch("Connected");
    const node = await nodeOf("deaf", PASSWORD);

    way.stopReading();
    const fitting = Math.ceil(MOST_UNREAD / PASSWORD.length);
    const answers = [];
    const asked = Array.from({ length: fitting + 10 }, async () => answers.push(await askBmc(node)));
    await expect.poll(() => answers.length, eventually).toBe(10);
    for (const { status, error, headers } of answers)
      expect([status, error, headers.get("Retry-After")]).toEqual([
        503,
        expect.stringContaining("not keeping up"),
        "2",
      ]);

    way.readAgain();
    await Promise.all(asked);
    expect(answers.slice(10).map(({ status }) => status)).toEqual(Array(fitting).fill(200));
    expect(way.bytesRead()).toBeLessThan(MOST_UNREAD + 2 * PASSWORD.length);
    expect((await askBmc(node)).status).toBe(200);
    expect(log.text().match(/Connected/g)).toHaveLength(1);
  });

  fuzz(
    "that sends spoilt frames keeps its connection, and is still heard",
    { cases: 1, kinds: [200] },
    async (random) => {
      const name = `spoilt-${random.below(2 ** 30)}`;
      const socket = new WebSocket(rackwire.url + UplinkPath.tunnel, {
        headers: (await newBridge(name)).auth,
      });
      onTestFinished(() => socket.terminate());
      await once(socket, "open");
      socket.send(JSON.stringify(HELLO));
      await once(socket, "message");
      const node = await nodeOf(name, "p");
      const [asked, [frame]] = [askBmc(node), await once(socket, "message")];
      for (let at = 0; at < 500; at++) {
        const made = {
          ...randomMessage(random, fromBridge),
          ...(random.oneIn(5) && { id: `mark:${random.pick(["", "x", "-1", "1e99"])}` }),
        };
        const text = JSON.stringify(random.oneIn(2) ? spoilJson(random, made) : made);
        socket.send(Buffer.from(random.oneIn(4) ? spoilText(random, text) : text), {
          binary: random.oneIn(10),
        });
      }
      socket.send(JSON.stringify({ type: "result", id: JSON.parse(frame).id, outcome: ANSWER }));
      const { status } = await asked;
      expect(status).toBe(200);
      expect(rackwire.process.output()).not.toMatch(/Uncaught|TypeError/);
      return status;
    },
  );
});
