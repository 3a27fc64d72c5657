/** Bursts under the default limits, in a 128 MB heap: real use all succeeds, and more than that is shed. */
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { WebSocket } from "ws";
import { Tunnel } from "../../../agent-bridge/tunnel.ts";
import { eventually, recordedLog } from "../../agent-bridge/core-fixtures.ts";
import { networkAdmin } from "../../support/network.ts";
import { ADMIN_PASSWORD, basic, useRackwire } from "../../support/rackwire.ts";
import { deafening, stalledPost } from "../../support/stalling.ts";

const rackwire = useRackwire(["--no-demo"]);
const SLOW = { timeout: 600_000 };
const ADMIN = basic("admin", ADMIN_PASSWORD);

const times = (count, make) => Promise.all(Array.from({ length: count }, (_, at) => make(at)));

function tally(statuses) {
  const counts = {};
  for (const status of statuses) counts[status] = (counts[status] ?? 0) + 1;
  return counts;
}

const atOnce = async (count, make) => tally((await times(count, make)).map(({ status }) => status));

test("1,000 deployments with config drives are all accepted at once", SLOW, async () => {
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { max_concurrent_deploy: 1000 });
  const nodes = await times(1000, () => rackwire.enrol({}, { version: "1.10" }));
  const body = { target: "active", configdrive: "x".repeat(60_000) };
  const deploy = (at) => rackwire.request("PUT", `/v1/nodes/${nodes[at].uuid}/states/provision`, body);
  expect(await atOnce(1000, deploy)).toEqual({ 202: 1000 });
});

test("500 ports are made on one network at once", SLOW, async () => {
  const admin = await networkAdmin(rackwire);
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { network_quotas: { port: -1 } });
  const { id: network_id } = await admin.create("networks");
  await admin.create("subnets", { network_id, cidr: "10.0.0.0/16", ip_version: 4 });
  expect(await atOnce(500, () => admin.request("POST", "ports", { port: { network_id } }))).toEqual({
    201: 500,
  });
});

test.each(["/v1/nodes/detail", "/v2.0/ports", "/rackwire/v1/events?limit=1000"])(
  "lists of %s that would not fit in the heap together take turns",
  SLOW,
  async (path) => {
    const read = async () => {
      const response = await fetch(rackwire.url + path, {
        headers: { ...ADMIN, Connection: "close", "X-OpenStack-Ironic-API-Version": "latest" },
      });
      await response.body.pipeTo(new WritableStream());
      return response;
    };
    expect(await atOnce(200, read)).toEqual({ 200: 200 });
  },
);

test("large bodies that would not fit in the heap together take turns", SLOW, async () => {
  const { uuid } = await rackwire.enrol();
  const patch = (at) => [{ op: "add", path: "/extra/a", value: `${at}€${"x".repeat(900_000)}` }];
  expect(await atOnce(100, (at) => rackwire.request("PATCH", `/v1/nodes/${uuid}`, patch(at)))).toEqual({
    200: 100,
  });
});

test(
  "of 3,000 requests in flight, those past the limit are shed, and none of those is carried out",
  SLOW,
  async () => {
    const stalled = [];
    for (let at = 0; at < 3000; at++) {
      stalled.push(stalledPost(`${rackwire.url}/v1/chassis`, ADMIN, {}));
      if (at % 100 === 0) await rackwire.ok("GET", "/healthcheck");
    }
    await expect
      .poll(async () => (await rackwire.request("GET", "/v1/chassis")).status, eventually)
      .toBe(503);
    await sleep(1000);
    const statuses = tally(await Promise.all(stalled.map((each) => each.finish())));
    expect(statuses).toEqual({ 201: 2500, 503: 500 });
    let made = 0;
    for (let next = "/v1/chassis"; next; ) {
      const page = await rackwire.ok("GET", next);
      [made, next] = [made + page.chassis.length, page.next];
    }
    expect(made).toBe(2500);
  },
);

test("event streams past the limit are refused, until others have left", SLOW, async () => {
  const leaving = new AbortController();
  onTestFinished(() => leaving.abort());
  const open = (signal) => fetch(`${rackwire.url}/rackwire/v1/events/stream`, { headers: ADMIN, signal });
  const streams = await times(510, () => open(leaving.signal));
  expect(tally(streams.map(({ status }) => status))).toEqual({ 200: 500, 503: 10 });
  leaving.abort();
  await expect
    .poll(async () => (await open(AbortSignal.timeout(5000))).status, { timeout: 60_000, interval: 500 })
    .toBe(200);
});

async function deafBridge(name) {
  const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name, conductor_group: name });
  const [way, log] = [await deafening(rackwire.url), recordedLog()];
  const tunnel = new Tunnel({
    controlPlane: { url: way.url, token },
    hello: {
      type: "hello",
      protocol: 1,
      software: "1",
      hardwareTypes: ["ipmi"],
      features: ["serial-over-lan"],
    },
    log,
    onWelcome() {},
    onCommand: async () => ({ status: "done", value: { device: "pxe", persistent: false } }),
    timing: { silenceMs: SLOW.timeout },
  });
  onTestFinished(() => tunnel.stop());
  await expect.poll(log.text, eventually).toMatch("Connected");
  const { uuid } = await rackwire.enrol({
    driver: "ipmi",
    conductor_group: name,
    driver_info: { ipmi_address: "192.0.2.1" },
    console_interface: "ipmitool-socat",
  });
  await rackwire.ok("PUT", `/v1/nodes/${uuid}/states/console`, { enabled: true });
  way.stopReading();
  return { way, node: `/v1/nodes/${uuid}` };
}

test("only so many commands wait for a bridge that does not answer", SLOW, async () => {
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { max_requests_in_flight: 5000 });
  const { way, node } = await deafBridge("silent");
  await sleep(1000);
  const statuses = [];
  const asked = times(2600, async () =>
    statuses.push((await rackwire.request("GET", `${node}/management/boot_device`)).status),
  );
  await expect.poll(() => statuses.length, { timeout: 40_000 }).toBe(100);
  way.readAgain();
  await asked;
  expect(tally(statuses)).toEqual({ 200: 2500, 503: 100 });
});

test("a console cannot fill the socket of a bridge that has stopped reading", SLOW, async () => {
  const { node } = await deafBridge("deaf");
  async function closeReason(acknowledgements) {
    const socket = new WebSocket(`${rackwire.url}${node}/states/console/stream`, "rackwire.stream.v1", {
      headers: ADMIN,
    });
    socket.on("open", () => {
      for (let at = 0; at < acknowledgements; at++) socket.send('{"type":"ack","bytes":1}');
    });
    return String((await once(socket, "close"))[1]);
  }
  expect(await closeReason(60_000)).toContain("not keeping up");
  expect(await closeReason(0)).toContain("not keeping up");
});

test("jobs that arrive together do not overfill the queue", SLOW, async () => {
  await rackwire.ok("POST", "/2/filters", { predicates: [], action: "PAUSE" });
  const answers = [];
  for (let wave = 0; wave < 17; wave++)
    answers.push(...(await times(300, () => rackwire.request("PUT", "/2/tags?tag=a"))));
  expect(tally(answers.map(({ status }) => status))).toEqual({ 200: 5000, 503: 100 });
});
