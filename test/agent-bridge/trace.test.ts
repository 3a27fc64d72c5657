import * as v from "valibot";
import { expect, test } from "vitest";
import { logBmcRequest } from "../../agent-bridge/bmc/requests.ts";
import { AgentClient } from "../../agent-bridge/ramdisk/agent-client.ts";
import { currentTrace, traced } from "../../agent-bridge/trace.ts";
import { command } from "../../src/bridges/protocol/tunnel.ts";
import { control } from "./bmc/control.ts";
import { LOGIN, mockRedfish } from "./bmc/mock-redfish.ts";
import { allowing, gate, NODE, recordedLog, serve } from "./core-fixtures.ts";

const HEADER = "x-openstack-request-id";
const [ONE, OTHER] = ["1", "2"].map((digit) => `req-${NODE.replace(/^1/, digit)}`);
const frame = { type: "command", id: "c1", node: NODE, name: "power.get", args: {}, waitMs: 0 };

test.each([undefined, null, 7, "", "req-1\r\nX-Auth-Token: forged", `${ONE}\n`])(
  "a command whose request id is %j runs without one",
  (requestId) => {
    expect(v.parse(command, { ...frame, requestId, globalRequestId: requestId })).toEqual(frame);
  },
);

test("commands that share a BMC's session each send their own id, and one with none sends no header", async () => {
  const { bmc, requests } = await mockRedfish();
  const { send } = control(bmc);
  await Promise.all(
    [ONE, OTHER, undefined].map((requestId) =>
      traced({ ...frame, requestId }, () => send("boot-device.get")),
    ),
  );
  // The first signs in.
  expect(requests.map(({ headers }) => headers[HEADER])).toEqual([ONE, ONE, ONE, OTHER, undefined]);
});

test("the agent is sent the id", async () => {
  const { url, requests } = await serve(() => ({ json: { commands: [] } }));
  const allow = allowing({ machine_networks: ["127.0.0.1"] });
  const client = new AgentClient({ url, token: "s3cret" }, allow, new AbortController().signal);
  await traced({ ...frame, requestId: ONE }, () => client.list());
  expect(requests[0].headers[HEADER]).toBe(ONE);
});

test("a session whose id is its token stays out of the log", async () => {
  const session = { status: 201, headers: { "x-auth-token": "t0ken", location: `${LOGIN}/t0ken` } };
  const { bmc, sessions } = await mockRedfish(({ path }) => (path === LOGIN ? session : undefined));
  sessions.add("t0ken");
  const log = recordedLog();
  const { send, stop } = control(bmc, { onRequest: (request) => logBmcRequest(log, request) });
  await traced({ ...frame, requestId: ONE }, () => send("boot-device.get").then(stop));
  expect(log.text()).toContain(`DELETE ${LOGIN}/***`);
  expect(log.text()).not.toMatch(/t0ken|s3cret/);
});

test("what a command leaves running is not put down to its request", async () => {
  const { opened, open } = gate();
  let later;
  const during = await traced({ ...frame, requestId: ONE }, async () => {
    later = opened.then(currentTrace);
    return currentTrace();
  });
  open();
  expect([during?.request_id, await later]).toEqual([ONE, undefined]);
});
