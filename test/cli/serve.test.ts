import { once } from "node:events";
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { connect as connectTls } from "node:tls";
import { HOST_CAPNP_CONNECT } from "miniflare";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { serveOnLoopback } from "../../agent-bridge/simulator/loopback-server.ts";
import { serveCommand } from "../../cli/serve/command.ts";
import { applyConfigFile } from "../../cli/serve/config-file.ts";
import { takeRestorePoint } from "../../cli/serve/restore-points.ts";
import { openState } from "../../cli/serve/state.ts";
import { selfSigned, startTlsFront } from "../../cli/serve/tls-front.ts";
import { describeClient } from "../../src/http/client.ts";
import { call } from "../agent-bridge/simulator/call.ts";
import { BridgeProcess } from "../support/bridge-process.ts";
import { doctor } from "../support/doctor.ts";
import { launch } from "../support/process.ts";
import { liveProcesses } from "../support/process-table.ts";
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

  test("with no trusted proxy, X-Forwarded-Proto changes no link", async () => {
    const { links } = await rackwire.ok("GET", "/v1", undefined, {
      headers: { "X-Forwarded-Proto": "https" },
    });
    expect(links[0].href).toBe(`${rackwire.url}/v1/`);
  });

  test("the HTTP port does not offer workerd's RPC, in which a caller names its own address", async () => {
    const asked = request(rackwire.url, { method: "CONNECT", path: HOST_CAPNP_CONNECT, agent: false });
    const [answer, socket] = await once(asked.end(), "connect");
    socket.destroy();
    expect(answer.statusCode).toBeGreaterThanOrEqual(400);
    expect((await rackwire.request("GET", "/healthcheck")).status).toBe(200);
  });

  test("doctor finds an untrusted certificate and a wrong token, and leaves a running bridge connected", async () => {
    const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", {
      name: "seen",
      conductor_group: "seen",
    });
    const free = await serveOnLoopback({ port: 0 }, async () => ({ status: 404 }));
    await free.stop();
    const metrics = { listen: `127.0.0.1:${free.port}` };
    const config = {
      url: rackwire.tlsUrl,
      token,
      ca_file: certificateFile,
      hardware_types: ["redfish"],
      metrics,
    };
    const bridge = new BridgeProcess(config);
    onTestFinished(() => bridge.stop());
    await bridge.start();

    const [fit, untrusting, unknown] = await Promise.all(
      [{}, { ca_file: undefined }, { token: "wrong" }].map((change) =>
        doctor({ ...config, state_dir: bridge.state, ...change }),
      ),
    );
    expect(fit).toMatchObject({
      code: 0,
      statuses: { "ports.metrics": "ok", reach: "ok", clock: "ok", token: "ok", tunnel: "ok" },
    });
    expect(fit.output).toContain("a bridge is running");
    expect(fit.output).not.toContain(token);
    expect(untrusting).toMatchObject({
      code: 1,
      statuses: { reach: "fail", token: "skip" },
      mends: { reach: expect.stringContaining("ca_file") },
    });
    expect(unknown).toMatchObject({ code: 1, statuses: { reach: "ok", token: "fail", tunnel: "skip" } });
    expect((await rackwire.ok("GET", "/rackwire/v1/bridges/seen")).connected).toBe(true);
    expect(bridge.process.output()).not.toMatch(/replaced|closed/);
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

  test("an upgrade that never ran gets a new restore point, once the older release has run again", async () => {
    const covered = join(rackwire.state, "data/covered-migrations");
    const known = readFileSync(covered, "utf8");
    await rackwire.kill();
    writeFileSync(covered, `${known}\n9001_later.sql`);
    await rackwire.start();
    expect(readFileSync(covered, "utf8")).toBe(known);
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

describe("from a config file, with a certificate and behind a proxy", () => {
  const folder = mkdtempSync(join(tmpdir(), "rackwire-config-"));
  const write = (name, text) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  async function issueCertificate() {
    const { cert, key } = await selfSigned("127.0.0.1");
    write("cert.pem", cert);
    write("key.pem", key);
    return cert;
  }
  const settings = [
    'state = "overruled"',
    "demo = false",
    'tls_cert = "cert.pem"',
    'tls_key = "key.pem"',
    'trusted_proxies = ["127.0.0.1", "10.0.0.0/8"]',
  ];
  let ca;
  beforeAll(async () => {
    ca = await issueCertificate();
  });
  afterAll(() => rmSync(folder, { recursive: true }));
  const rackwire = useRackwire(["--config", write("serve.toml", `\uFEFF${settings.join("\r\n")}`)]);
  const health = (trusted) => call(`${rackwire.tlsUrl}/healthcheck`, { ca: trusted });
  const printed = (text) => vi.waitUntil(() => rackwire.process.output().includes(text), { timeout: 60_000 });

  test("the file's settings count, and the command line's win", async () => {
    expect((await rackwire.ok("GET", "/v1/nodes")).nodes).toEqual([]);
    expect(existsSync(join(folder, "overruled"))).toBe(false);
    expect((await health(ca)).status).toBe(200);
  });

  test.each([
    ["tls-port = 1", /tls-port: is not a setting.*tls_port/],
    ["port = 70000", /port: Expected a number from 0/],
    ['demo = "no"', /demo: Expected true or false/],
    ['auth = "none"', /auth: Allowed choices are/],
    ['trusted_proxies = ["10.0.0.1/8"]', /trusted_proxies: .*no host bits/],
    ["reset_admin = true", /only on the command line/],
    ["\nhost = localhost", /line 2, column/],
  ])("%j in the file is refused, with the cause", (text, cause) => {
    expect(() => applyConfigFile(serveCommand({}), write("bad.toml", text))).toThrow(cause);
  });

  test("a proxy's IPv4 address counts in its IPv6 spelling too", () => {
    const command = serveCommand({});
    applyConfigFile(
      command,
      write("mapped.toml", 'trusted_proxies = ["::ffff:10.0.0.1", "::1", "10.1.0.0/16"]'),
    );
    expect(command.opts().trustedProxies).toEqual(["10.0.0.1/32", "::1/128", "10.1.0.0/16"]);
  });

  test("noauth is refused behind a proxy", async () => {
    expect(await refusedStart("--auth", "noauth", "--trusted-proxies", "127.0.0.1")).toContain(
      "behind a proxy",
    );
  });

  test("SIGHUP takes a new certificate, but not one that is half replaced", async () => {
    write("key.pem", (await selfSigned("127.0.0.1")).key);
    process.kill(rackwire.process.pid, "SIGHUP");
    await printed("key.pem: is not the key of");
    expect((await health(ca)).status).toBe(200);

    ca = await issueCertificate();
    process.kill(rackwire.process.pid, "SIGHUP");
    await printed("Reloaded");
    expect((await health(ca)).status).toBe(200);
  });

  test("links, the catalogue and the audit trail follow what the proxy says", async () => {
    const headers = {
      Host: "rackwire.example.com",
      "X-Forwarded-Proto": "https",
      "X-Forwarded-For": "192.0.2.7",
    };
    const send = async (path, more, body) => {
      const sent = request(rackwire.url + path, {
        method: body ? "POST" : "GET",
        agent: false,
        headers: { ...headers, ...more },
      });
      return json((await once(sent.end(body && JSON.stringify(body)), "response"))[0]);
    };
    const user = { name: "admin", domain: { name: "Default" }, password: ADMIN_PASSWORD };
    const auth = {
      identity: { methods: ["password"], password: { user } },
      scope: { system: { all: true } },
    };
    const { token } = await send("/v3/auth/tokens", { "Content-Type": "application/json" }, { auth });
    await rackwire.ok("POST", "/v2.0/networks", { networks: [{ project_id: "p" }, { project_id: "p" }] });
    const { networks_links } = await send("/v2.0/networks?limit=1", basic("admin", ADMIN_PASSWORD));
    const urls = [
      ...token.catalog.flatMap(({ endpoints }) => endpoints.map(({ url }) => url)),
      (await send("/v1")).links[0].href,
      networks_links[0].href,
    ];
    expect([...new Set(urls.map((url) => new URL(url).origin))]).toEqual(["https://rackwire.example.com"]);
    expect(JSON.stringify(await rackwire.changes())).toContain('"192.0.2.7"');
  });

  test.each([
    ["a stranger is not believed", "192.0.2.1:1", "198.51.100.1", "192.0.2.1", "http:"],
    [
      "what a client put first is not believed",
      "10.0.0.1:1",
      "198.51.100.1, 192.0.2.1",
      "192.0.2.1",
      "https:",
    ],
    [
      "a chain of proxies is followed",
      "[::ffff:10.0.0.1]:1",
      "[2001:db8::1]:80, 10.0.0.2",
      "2001:db8::1",
      "https:",
    ],
    ["what is no address ends the chain", "10.0.0.1:1", "192.0.2.1, unknown", "10.0.0.1", "https:"],
  ])("in X-Forwarded-For, %s", (_name, clientIp, list, address, protocol) => {
    const headers = new Headers({ "X-Forwarded-For": list, "X-Forwarded-Proto": "https" });
    const env = { RACKWIRE_LOCAL_TOKEN: "set", RACKWIRE_TRUSTED_PROXIES: "10.0.0.0/8,::1/128" };
    const client = describeClient({ url: "http://rackwire.example.com/", headers, cf: { clientIp } }, env);
    expect([client.address, client.url.protocol]).toEqual([address, protocol]);
  });

  test("a workerd that dies is replaced, with the same ports, records and bridge", async () => {
    const { uuid } = await rackwire.enrol();
    const workerd = liveProcesses().find(
      ({ parent, name }) => parent === rackwire.process.pid && name.includes("workerd"),
    );
    process.kill(workerd.pid, "SIGKILL");
    await printed("workerd is running again");
    expect((await health(ca)).status).toBe(200);
    await vi.waitUntil(
      () => readFileSync(join(rackwire.state, "bridge.log"), "utf8").match(/Connected to the/g).length > 1,
      { timeout: 60_000 },
    );
    expect((await rackwire.provision(uuid, "manage")).provision_state).toBe("manageable");
  });

  test("a stop refuses new requests, and finishes the one in flight", async () => {
    const headers = {
      ...basic("admin", ADMIN_PASSWORD),
      "Content-Type": "application/json",
      "X-OpenStack-Ironic-API-Version": "latest",
    };
    const slow = request(`${rackwire.url}/v1/nodes`, { method: "POST", headers, agent: false });
    await new Promise((resolve) => slow.write('{"driver": "fake-hardware", ', resolve));
    await rackwire.ok("GET", "/v1/nodes");
    process.kill(rackwire.process.pid, "SIGTERM");
    await vi.waitUntil(async () => (await rackwire.request("GET", "/healthcheck")).status === 503, {
      timeout: 60_000,
    });
    const [answer] = await once(slow.end('"name": "last"}'), "response");
    expect([answer.statusCode, (await json(answer)).name]).toEqual([201, "last"]);
    const { code, output } = await rackwire.process.ended;
    expect([code, output.includes("cut off")]).toEqual([0, false]);
  });

  test("each upgrade leaves one restore point, three are kept, and the way back leads to the records", async () => {
    const points = join(rackwire.state, "restore-points");
    const state = await openState(rackwire.state, undefined);
    expect(existsSync(points)).toBe(false);
    cpSync("migrations", join(folder, "migrations"), { recursive: true });
    const notes = vi.spyOn(console, "error").mockImplementation(() => {});
    onTestFinished(() => notes.mockRestore());
    for (const number of [9001, 9002, 9003, 9004, 9004]) {
      write(`migrations/${number}_later.sql`, "");
      await takeRestorePoint(state, folder);
    }
    expect(notes).toHaveBeenCalledTimes(4);
    const kept = readdirSync(points)
      .sort()
      .map((name) => join(points, name));
    expect(kept).toEqual(notes.mock.calls.slice(1).map(([note]) => note.split(" ").at(-1)));

    rmSync(join(rackwire.state, "data"), { recursive: true });
    cpSync(kept[0], rackwire.state, { recursive: true });
    // Earlier releases kept no such list, so to this start it is an upgrade.
    rmSync(join(rackwire.state, "data/covered-migrations"));
    await rackwire.start();
    await printed(`the state was copied to ${points}`);
    expect((await rackwire.ok("GET", "/v1/nodes/last")).driver).toBe("fake-hardware");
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

test("a state folder that has lost its secrets.json is told of", async () => {
  const state = mkdtempSync(join(tmpdir(), "rackwire-"));
  onTestFinished(() => rmSync(state, { recursive: true }));
  mkdirSync(join(state, "data/d1"), { recursive: true });
  expect(await refusedStart("--state", state, "--port", await takePort())).toContain("had no secrets.json");
});

test("a refused WebSocket announces no body, and its connection carries no other client's request", async () => {
  const calls = [];
  const worker = await serveOnLoopback({}, async (seen) => {
    calls.push(seen);
    return { status: 401 };
  });
  onTestFinished(worker.stop);
  const certificate = await selfSigned("127.0.0.1");
  const at = { host: "127.0.0.1", ca: certificate.cert };
  const front = await startTlsFront({
    ...at,
    certificate,
    port: 0,
    upstream: worker.url,
    forwardingToken: "t",
  });
  onTestFinished(front.stop);
  for (const more of ["", "Content-Length: 0\r\n"]) {
    const socket = connectTls({ ...at, port: front.port });
    socket.write(`GET / HTTP/1.1\r\nHost: h\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n${more}\r\n`);
    await once(socket.resume(), "close");
  }
  expect(calls.map(({ reused, headers }) => [reused, headers["content-length"]])).toEqual([
    [false, undefined],
    [false, undefined],
  ]);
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
