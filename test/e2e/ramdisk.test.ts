/** Lookup and heartbeat. The machines' own ramdisks stay silent, and the tests play the agent. */
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createCertificate } from "../../agent-bridge/simulator/certificate.ts";
import { serveOnLoopback } from "../../agent-bridge/simulator/loopback-server.ts";
import { useSite } from "../support/site.ts";

const site = useSite({ size: 8, settings: { automated_clean: false } });
const { rackwire } = site;
const MASK = "******";

let agent: { url: string; ca: string; stop(): Promise<void> };
let otherToken: string;
beforeAll(async () => {
  // The bridge keeps trying an agent that answers 503, so the node goes on waiting.
  const tls = await createCertificate("agent");
  agent = { ...(await serveOnLoopback({ tls }, async () => ({ status: 503 }))), ca: tls.cert };
  otherToken = (await rackwire.ok("POST", "/rackwire/v1/bridges", { name: "site-b" })).token;
});
afterAll(() => agent.stop());

function caller(origin, auth) {
  return {
    lookup: ({ mac }, version = "1.68") =>
      rackwire.request("GET", `${origin()}/v1/lookup?addresses=${mac}`, undefined, { auth: auth(), version }),
    heartbeat: ({ uuid }, agent_token, callback_url = agent.url) =>
      rackwire.request(
        "POST",
        `${origin()}/v1/heartbeat/${uuid}`,
        { callback_url, agent_token, agent_verify_ca: agent.ca },
        { auth: auth(), version: "1.68" },
      ),
  };
}
const direct = () => rackwire.url;
const relayed = caller(
  () => site.bootUrl,
  () => ({}),
);
const strangers = [
  { who: "a direct caller", ...caller(direct, () => ({})) },
  { who: "another bridge", ...caller(direct, () => ({ Authorization: `Bearer ${otherToken}` })) },
];
const tokenIn = (answer) => answer.body.config.agent_token;

test.for(strangers)("$who gets the unknown-node answer, even with the right token", async (stranger) => {
  const machine = await site.waitingMachine();
  const { status, text } = await relayed.lookup({ mac: "02:00:00:00:00:99" });
  expect(status).toBe(404);
  expect(await stranger.lookup(machine)).toMatchObject({ status, text });
  const token = tokenIn(await relayed.lookup(machine));
  expect(await stranger.heartbeat(machine, token)).toMatchObject({ status, text });
  expect((await relayed.heartbeat(machine, token)).status).toBe(202);
});

test("a node that expects no agent is unknown, even to its own bridge", async () => {
  expect((await relayed.lookup(await site.prepare())).status).toBe(404);
});

test("the token is handed out until a heartbeat shows that it arrived, and never again", async () => {
  const machine = await site.waitingMachine();
  const token = tokenIn(await relayed.lookup(machine));
  expect(token).toMatch(/^.{32,}$/);
  expect(tokenIn(await relayed.lookup(machine))).toBe(token);
  await relayed.heartbeat(machine, token);
  expect(tokenIn(await relayed.lookup(machine))).toBe(MASK);
});

test("an agent that guessed an old version, because its first call met an outage, still gets its token", async () => {
  const machine = await site.waitingMachine();
  const token = tokenIn(await relayed.lookup(machine, "1.31"));
  expect((await relayed.heartbeat(machine, token)).status).toBe(202);
});

test("a heartbeat with a wrong token, no token or a changed callback URL is refused", async () => {
  const machine = await site.waitingMachine();
  const token = tokenIn(await relayed.lookup(machine));
  const refusal = (message) => ({ status: 400, error: expect.stringContaining(message) });
  expect(await relayed.heartbeat(machine, "x".repeat(token.length))).toMatchObject(
    refusal("Invalid or missing"),
  );
  expect(await relayed.heartbeat(machine, undefined)).toMatchObject(refusal("token is required"));
  expect((await site.node(machine)).driver_internal_info.agent_url).toBeUndefined();

  expect((await relayed.heartbeat(machine, token)).status).toBe(202);
  expect(await relayed.heartbeat(machine, token, `${agent.url}/moved`)).toMatchObject(
    refusal("callback_url"),
  );
  expect((await site.node(machine)).driver_internal_info.agent_url).toBe(agent.url);
});

describe("with open_ramdisk_routes", () => {
  beforeAll(() => site.configure({ open_ramdisk_routes: true }));

  test.for(strangers)("$who is handed the token once, and may heartbeat", async (stranger) => {
    const machine = await site.waitingMachine();
    const answer = await stranger.lookup(machine);
    expect(answer.status).toBe(200);
    expect(tokenIn(await stranger.lookup(machine))).toBe(MASK);
    expect(tokenIn(await relayed.lookup(machine))).toBe(MASK);
    expect((await stranger.heartbeat(machine, tokenIn(answer))).status).toBe(202);
  });
});
