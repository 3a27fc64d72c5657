import { once } from "node:events";
import { describe, expect, it } from "vitest";
import { WebSocket } from "ws";
import { CloseCode, PROTOCOL_VERSION } from "../../../src/bridges/protocol/tunnel.ts";
import { UplinkPath } from "../../../src/bridges/protocol/uplink.ts";
import { useSite } from "../../support/site.ts";

const BRIDGES = "/rackwire/v1/bridges";
const site = useSite();
const { rackwire } = site;

const as = (token, method, path, body = undefined) =>
  rackwire.request(method, path, body, { auth: { Authorization: `Bearer ${token}` } });

async function connect(token) {
  const socket = new WebSocket(rackwire.url + UplinkPath.tunnel, {
    headers: { Authorization: `Bearer ${token}` },
  });
  await once(socket, "open");
  socket.send(
    JSON.stringify({ type: "hello", protocol: PROTOCOL_VERSION, software: "test", hardwareTypes: [] }),
  );
  await once(socket, "message");
  return { closed: once(socket, "close").then(([code]) => code) };
}

const printedToken = async (...args) => (await rackwire.command("bridge", ...args)).stdout.trim();

it("shows a new bridge's token once, and lists the bridge without it", async () => {
  const token = await printedToken("create", "listed");
  expect((await as(token, "GET", UplinkPath.machines)).status).toBe(200);
  const { output } = await rackwire.command("bridge", "list");
  expect(output).toContain("listed");
  const seen = [
    output,
    await rackwire.ok("GET", BRIDGES),
    await rackwire.changes(),
    rackwire.process.output(),
  ];
  expect(JSON.stringify(seen)).not.toContain(token);
  expect((await rackwire.request("POST", BRIDGES, { name: "listed" })).status).toBe(409);
});

it("drops the socket of a rotated token, and takes only the new one", async () => {
  const old = await printedToken("create", "rotated");
  const { closed } = await connect(old);
  const token = await printedToken("rotate", "rotated");
  expect(await closed).toBe(CloseCode.revoked);
  await expect(connect(old)).rejects.toThrow("401");
  await connect(token);
  expect(await rackwire.ok("GET", `${BRIDGES}/rotated`)).toMatchObject({ connected: true });
});

it("drops the socket of a revoked bridge, and refuses it from then on", async () => {
  const token = await printedToken("create", "revoked");
  const { closed } = await connect(token);
  expect((await rackwire.command("bridge", "revoke", "revoked")).code).toBe(0);
  expect(await closed).toBe(CloseCode.revoked);
  await expect(connect(token)).rejects.toThrow("401");
  expect((await as(token, "GET", UplinkPath.machines)).status).toBe(401);
});

describe("a bridge of another site", () => {
  it("can neither fetch nor report on a node that is being deployed", async () => {
    const { token } = await rackwire.ok("POST", BRIDGES, { name: "far", conductor_group: "far" });
    const own = site.bridge.config.token;
    const machine = await site.prepare();
    const held = site.hold(machine, "outcome:agent.write-image");
    await site.begin(machine, "active", { configdrive: { user_data: "for this site only" } });
    await held.reached();
    const before = await rackwire.changes(machine.uuid);

    const drive = `${UplinkPath.configDrives}/${machine.uuid}`;
    const lookup = `/v1/lookup?addresses=${machine.mac}`;
    const beat = { callback_url: "https://127.0.0.1:1", agent_token: "wrong" };
    const statuses = async (bearer) => [
      (await as(bearer, "GET", drive)).status,
      (await as(bearer, "GET", lookup)).status,
      (await as(bearer, "POST", `/v1/heartbeat/${machine.uuid}`, beat)).status,
    ];
    expect(await statuses(token)).toEqual([404, 404, 404]);
    expect(await statuses(own)).toEqual([200, 200, 400]);
    expect((await as(token, "GET", UplinkPath.machines)).body.macs).toEqual([]);
    expect((await as(own, "GET", UplinkPath.machines)).body.macs).toEqual([machine.mac]);
    const reports = [{ type: "finished", node: machine.uuid }];
    expect((await as(token, "POST", UplinkPath.reports, { reports })).status).toBe(204);
    expect(await rackwire.changes(machine.uuid)).toEqual(before);

    held.release();
    expect((await rackwire.settled(machine.uuid)).provision_state).toBe("active");
    expect((await as(own, "GET", drive)).status).toBe(404);
  });
});
