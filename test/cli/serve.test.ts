import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { serveOnLoopback } from "../../agent-bridge/simulator/loopback-server.ts";
import { call } from "../agent-bridge/simulator/call.ts";
import { BridgeProcess } from "../support/bridge-process.ts";
import { launch } from "../support/process.ts";
import { ADMIN_PASSWORD, basic, Rackwire, useRackwire } from "../support/rackwire.ts";

/** For a start that must fail. Later options replace earlier ones. */
async function refusedStart(...args) {
  const state = mkdtempSync(join(tmpdir(), "rackwire-"));
  const serve = launch("rackwire", [
    "serve",
    "--no-demo",
    "--port",
    "0",
    "--tls-port",
    "0",
    "--state",
    state,
    ...args,
  ]);
  onTestFinished(() => serve.kill().then(() => rmSync(state, { recursive: true, maxRetries: 5 })));
  const { code, output } = await serve.ended;
  expect(code).toBe(1);
  return output;
}

async function takePort(port = 0) {
  const server = await serveOnLoopback({ port }, async () => ({ status: 404 }));
  onTestFinished(server.stop);
  return String(server.port);
}

describe("with --no-demo", () => {
  const rackwire = useRackwire(["--no-demo"]);
  const certificateFile = join(rackwire.state, "certificate.pem");

  test("there are no nodes, and the local bridge serves fake hardware", async () => {
    expect((await rackwire.ok("GET", "/v1/nodes")).nodes).toEqual([]);
    const { uuid } = await rackwire.enrol();
    expect(await rackwire.provision(uuid, "manage")).toMatchObject({
      provision_state: "manageable",
      conductor: "local",
    });
  });

  test("/healthcheck needs no credentials, and the API does", async () => {
    const anonymous = (path) => rackwire.request("GET", path, undefined, { auth: {} });
    expect(await anonymous("/healthcheck")).toMatchObject({ status: 200, body: { status: "ok" } });
    expect((await anonymous("/v1/nodes")).status).toBe(401);
  });

  test("HTTPS verifies against certificate.pem, and its links are https", async () => {
    const { uuid } = await rackwire.enrol();
    const url = `${rackwire.tlsUrl}/v1/nodes/${uuid}`;
    const headers = { ...basic("admin", ADMIN_PASSWORD), "X-OpenStack-Ironic-API-Version": "latest" };
    const { body } = await call(url, { headers, ca: readFileSync(certificateFile, "utf8") });
    expect(body.links[0]).toEqual({ href: url, rel: "self" });
    await expect(call(url)).rejects.toThrow(/self-signed/);
  });

  test("a bridge connects over HTTPS once ca_file names the certificate", async () => {
    const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", {
      name: "far",
      conductor_group: "far",
    });
    const bridge = new BridgeProcess({ url: rackwire.tlsUrl, token });
    onTestFinished(() => bridge.stop());
    const untrusting = bridge.start();
    await bridge.process.waitFor(/cannot be verified.*ca_file/);
    await Promise.all([bridge.kill(), expect(untrusting).rejects.toThrow(/ended before/)]);

    bridge.config.ca_file = certificateFile;
    await bridge.start();
    // The bridge's own refusal has come back through the tunnel.
    const driver_info = { redfish_address: `https://127.0.0.1:${await takePort()}` };
    const { uuid } = await rackwire.enrol({ driver: "redfish", conductor_group: "far", driver_info });
    expect((await rackwire.provision(uuid, "manage")).last_error).toContain("allow.bmc_networks");
  });

  test("a second start on the same state folder is refused, and the first goes on", async () => {
    expect(await refusedStart("--state", rackwire.state)).toContain(
      `another Rackwire is using ${rackwire.state}`,
    );
    expect((await rackwire.request("GET", "/healthcheck")).status).toBe(200);
  });

  test("a stop is clean, and nodes, settings and the certificate survive it", async () => {
    const { uuid } = await rackwire.enrol({ name: "survivor" });
    await rackwire.ok("PATCH", "/rackwire/v1/settings", { default_boot_mode: "bios" });
    const ca = readFileSync(certificateFile, "utf8");
    await rackwire.kill("SIGTERM");
    expect((await rackwire.process.ended).code).toBe(0);

    await rackwire.start();
    expect((await rackwire.ok("GET", "/v1/nodes/survivor")).uuid).toBe(uuid);
    expect((await rackwire.ok("GET", "/rackwire/v1/settings")).default_boot_mode).toBe("bios");
    expect((await call(`${rackwire.tlsUrl}/healthcheck`, { ca })).status).toBe(200);
  });

  test("the local bridge moves its boot server if the last port is taken", async () => {
    const bootPort = () => readFileSync(join(rackwire.state, "boot-port"), "utf8");
    await rackwire.kill();
    const taken = await takePort(Number(bootPort()));
    await rackwire.start();
    expect(bootPort()).not.toBe(taken);
    expect(await (await fetch(`http://127.0.0.1:${bootPort()}/boot.ipxe`)).text()).toMatch(/^#!ipxe/);
  });
});

test("with --auth noauth everyone is admin, and by default the simulated rack is enrolled", async () => {
  const rackwire = new Rackwire(["--auth", "noauth"]);
  onTestFinished(() => rackwire.stop());
  await rackwire.start();
  const { nodes } = await rackwire.ok("GET", "/v1/nodes/detail", undefined, { auth: {} });
  expect(nodes.map(({ name }) => name)).toEqual(["sim-1", "sim-2", "sim-3", "sim-4"]);
  for (const { description } of nodes) expect(description).toMatch(/^Simulated/);
  expect((await rackwire.command("bridge", "list")).stdout).toContain("local");
});

test("--auth noauth is refused off loopback", async () => {
  // The port is taken, so that nothing could be exposed even if the refusal were missing.
  const output = await refusedStart("--auth", "noauth", "--host", "0.0.0.0", "--port", await takePort());
  expect(output).toMatch(/noauth makes everyone admin, so it is refused/);
});

test.each(["--port", "--tls-port"])("a busy %s ends the start, and says what to do", async (option) => {
  expect(await refusedStart(option, await takePort())).toMatch(/a port is in use\..*--port and --tls-port/);
});

test("a port that is not a number is refused", async () => {
  expect(await refusedStart("--port", "http")).toContain("Expected a number from 0 to 65535");
});

test("a request that arrives before the first migration waits for it", async () => {
  const free = await serveOnLoopback({ port: 0 }, async () => ({ status: 404 }));
  await free.stop();
  const rackwire = new Rackwire();
  onTestFinished(() => rackwire.stop());
  rackwire.url = `http://127.0.0.1:${free.port}`;
  const starting = rackwire.start();
  const attempt = () => rackwire.request("GET", "/v1/nodes").catch(() => undefined);
  expect((await vi.waitUntil(attempt, { timeout: 50_000, interval: 1 })).status).toBe(200);
  await starting;
});
