import { writeFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { delayAfter, RECONNECT } from "../../agent-bridge/back-off.ts";
import { createCertificate } from "../../agent-bridge/simulator/certificate.ts";
import { Tunnel } from "../../agent-bridge/tunnel.ts";
import { CloseCode } from "../../src/bridges/protocol/tunnel.ts";
import { eventually, NODE, recordedLog, scratchDirectory, serve } from "./core-fixtures.ts";
import { mockControlPlane, TOKEN } from "./mock-control-plane.ts";

function dial(
  { url },
  { timing = {}, outcomeOf = (value) => ({ status: "done", value }), ...controlPlane } = {},
) {
  const log = recordedLog();
  const onWelcome = vi.fn();
  const tunnel = new Tunnel({
    controlPlane: { url, token: TOKEN, ...controlPlane },
    hello: { type: "hello", protocol: 1, software: "1", hardwareTypes: [] },
    log,
    onWelcome,
    onCommand: async ({ name }) => outcomeOf(name),
    timing: { reconnect: { firstMs: 1, maxMs: 20 }, rejected: { firstMs: 40, maxMs: 40 }, ...timing },
  });
  onTestFinished(() => tunnel.stop());
  const welcomes = (count) =>
    expect.poll(() => onWelcome.mock.calls.length, eventually).toBeGreaterThanOrEqual(count);
  return { log, welcomes, logs: (pattern) => expect.poll(log.text, eventually).toMatch(pattern) };
}

test("backs off from a quarter of a second to fifteen, with jitter", () => {
  const delays = (failures) => Array.from({ length: 50 }, () => delayAfter(failures, RECONNECT));
  expect(delays(0).every((ms) => ms >= 187 && ms <= 250)).toBe(true);
  expect(delays(5000).every((ms) => ms >= 11_250 && ms <= 15_000)).toBe(true);
  expect(new Set(delays(3)).size).toBeGreaterThan(1);
});

test("answers commands, refuses malformed ones and skips unknown messages", async () => {
  const plane = await mockControlPlane();
  await dial(plane).welcomes(1);
  plane.send({ type: "novelty" });
  plane.seen.sockets[0].send("{");
  expect(await plane.command({ name: "echo", novelty: 1 })).toEqual({ status: "done", value: "echo" });
  expect(await plane.command({ name: "echo", node: "nobody" })).toMatchObject({ kind: "refused" });
  expect(plane.seen.dials).toBe(1);
});

test("says hello again after a lost connection", async () => {
  const plane = await mockControlPlane();
  const { welcomes } = dial(plane);
  await welcomes(1);
  plane.seen.sockets[0].terminate();
  await welcomes(2);
  expect(plane.seen.hellos).toHaveLength(2);
});

test("pings, and redials once the pongs stop", async () => {
  const plane = await mockControlPlane();
  const { logs, welcomes } = dial(plane, { timing: { pingMs: 10, silenceMs: 300 } });
  await expect.poll(() => plane.seen.pings, eventually).toBeGreaterThan(2);
  plane.behaviour.pong = false;
  await logs(/gone silent/);
  await welcomes(2);
});

test("redials when no welcome comes", async () => {
  const plane = await mockControlPlane();
  plane.behaviour.welcome = false;
  const { logs, welcomes } = dial(plane, { timing: { handshakeMs: 300 } });
  await logs(/did not answer in time/);
  plane.behaviour.welcome = true;
  await welcomes(1);
});

test.each([
  ["replaced", /Another bridge.*"retryMs":[34]\d/],
  ["revoked", /was revoked.*"retryMs":[34]\d/],
  ["unsupported", /protocol version.*"retryMs":[34]\d/],
])("explains being %s, and retries at the slow pace", async (reason, expected) => {
  const plane = await mockControlPlane();
  const { logs, welcomes } = dial(plane);
  await welcomes(1);
  plane.seen.sockets[0].close(CloseCode[reason]);
  await logs(expected);
  await welcomes(2);
});

test("explains a rejected token without showing it, and keeps trying", async () => {
  const plane = await mockControlPlane();
  const { log } = dial(plane, { token: "wrong-s3cret" });
  await expect.poll(() => plane.seen.dials, eventually).toBeGreaterThan(1);
  expect(log.text()).toMatch(/does not accept this bridge's token.*"retryMs":[34]\d/);
  expect(log.text()).not.toContain("s3cret");
});

test("trusts a private CA only through ca_file", async () => {
  const tls = await createCertificate("control plane");
  const plane = await mockControlPlane(tls);
  await dial(plane).logs(/cannot be verified.*ca_file/);
  const ca_file = `${scratchDirectory()}/ca.pem`;
  writeFileSync(ca_file, tls.cert);
  await dial(plane, { ca_file }).welcomes(1);
});

test("waits for the Retry-After of a refused dial", async () => {
  const plane = await serve(() => ({ status: 503, headers: { "retry-after": "30" } }));
  await dial(plane).logs(/cannot take the tunnel now.*retryMs\W+300\d\d/);
});

test("dials again, rather than hold results without end, when the control plane stops reading", async () => {
  const plane = await mockControlPlane();
  const bridge = dial(plane, { outcomeOf: () => ({ status: "done", value: "x".repeat(8_000_000) }) });
  await bridge.welcomes(1);
  plane.seen.sockets[0].pause();
  for (let at = 0; at < 12; at++)
    plane.send({ type: "command", id: `c${at}`, node: NODE, name: "a", args: {}, waitMs: 1 });
  await bridge.logs(/stopped reading/);
  await bridge.welcomes(2);
});
