/** The serial console from end to end, with the real ipmitool and OpenIPMI's ipmi_sim (Debian: ipmitool, openipmi). */
import { spawn } from "node:child_process";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, inject, onTestFinished, test, vi } from "vitest";
import { WebSocket } from "ws";
import { answersIpmi } from "../../../agent-bridge/bmc/ipmi/probe.ts";
import { STREAM_SUBPROTOCOL } from "../../../src/bridges/protocol/streams.ts";
import { createProject, createUser } from "../../support/identity.ts";
import { ADMIN_PASSWORD, basic } from "../../support/rackwire.ts";
import { until, useSite } from "../../support/site.ts";

const PASSWORD = "s3cret";
const site = useSite();
const directory = mkdtempSync(join(tmpdir(), "sol-"));
/** The machine's end of the serial line, which answers in capitals. */
const serial = { typed: "", server: createServer() };
let driver_info;

async function freePort() {
  const socket = createSocket("udp4");
  await once(socket.bind(0, "127.0.0.1"), "listening");
  const { port } = socket.address();
  await once(socket.close(), "close");
  return port;
}

beforeAll(async () => {
  serial.server.on("connection", (line) =>
    line
      .on("error", () => {})
      .on("data", (data) => {
        serial.typed += data;
        line.write(String(data).toUpperCase());
      }),
  );
  await once(serial.server.listen(0, "127.0.0.1"), "listening");
});

// ipmi_sim keeps a session's packet numbers for the next, whose first packet it may then take for a repeat.
beforeEach(async () => {
  const port = await freePort();
  const files = {
    chassis: ["#!/bin/sh", "echo power:1"],
    controller: [
      "mc_setbmc 0x20",
      "mc_add 0x20 0 no-device-sdrs 0x23 9 8 0x9f 0x1291 0xf02",
      "mc_enable 0x20",
    ],
    lan: [
      'name "node"\nset_working_mc 0x20\nstartlan 1',
      `addr 127.0.0.1 ${port}`,
      "priv_limit admin\nallowed_auths_admin md5\nguid a123456789abcdefa123456789abcdef\nendlan",
      'chassis_control "./chassis"',
      `sol "tcp:127.0.0.1:${serial.server.address().port}" 115200`,
      `user 2 true "admin" "${PASSWORD}" admin 10 md5`,
    ],
  };
  for (const [name, lines] of Object.entries(files))
    writeFileSync(join(directory, name), `${lines.join("\n")}\n`, { mode: 0o700 });
  const simulator = spawn("ipmi_sim", "-c lan -f controller -s . -n".split(" "), {
    cwd: directory,
    stdio: "ignore",
  });
  onTestFinished(() => simulator.kill("SIGKILL"));
  await until(() => answersIpmi("127.0.0.1", port, new AbortController().signal));
  driver_info = {
    ipmi_address: "127.0.0.1",
    ipmi_port: port,
    ipmi_username: "admin",
    ipmi_password: PASSWORD,
  };
});

afterAll(() => {
  serial.server.close();
  rmSync(directory, { recursive: true, force: true });
});

const setConsole = ({ uuid }, enabled) =>
  site.rackwire.request("PUT", `/v1/nodes/${uuid}/states/console`, { enabled });

async function enabledNode(fields = {}) {
  const node = await site.rackwire.enrol({ driver: "ipmi", driver_info, ...fields });
  expect((await setConsole(node, true)).status).toBe(202);
  const { console_info } = await site.rackwire.ok("GET", `/v1/nodes/${node.uuid}/states/console`);
  return { ...node, url: console_info.url };
}

function start(program, args) {
  const env = { PATH: process.env.PATH, OS_CLIENT_CONFIG_FILE: join(site.rackwire.state, "clouds.yaml") };
  const child = spawn(program, args, { env });
  onTestFinished(() => child.kill("SIGKILL"));
  const seen = { stdout: "", stderr: "" };
  for (const name of Object.keys(seen)) child[name].on("data", (data) => (seen[name] += data));
  return {
    stdin: child.stdin,
    seen,
    ended: once(child, "close").then(([code]) => ({ code, ...seen })),
    child,
  };
}

const built = (command) => join(inject("buildDirectory"), `${command}.js`);

function piped(input, command, ...args) {
  const { stdin, ended } = start(process.execPath, [built(command), ...args, "--wait", "1"]);
  stdin.end(input);
  return ended;
}

function dial({ url }, protocols = [], headers = {}) {
  const socket = new WebSocket(url, protocols, { headers });
  onTestFinished(() => socket.terminate());
  const seen = { text: "", status: 0 };
  socket
    .on("error", () => {})
    .on("unexpected-response", (_request, { statusCode }) => (seen.status = statusCode));
  socket.on("message", (data, isBinary) => (seen.text += isBinary ? data : ""));
  const closed = new Promise((resolve) => socket.on("close", (_code, reason) => resolve(String(reason))));
  const works = async () => {
    await once(socket, "open");
    const type = () => {
      socket.send("hello");
      expect(seen.text).toContain("HELLO");
    };
    await vi.waitFor(type, { timeout: 20_000, interval: 300 });
  };
  return { socket, seen, closed, works };
}

test("piped input reaches the machine whole, ipmitool's escapes included, and the session is logged", async () => {
  const node = await enabledNode();
  const input = `~.\r~~b\n${"0123456789 abcdef\n".repeat(200)}`;
  serial.typed = "";
  expect(await piped(input, "rackwire", "console", node.uuid)).toEqual({
    code: 0,
    stdout: input.toUpperCase(),
    stderr: "",
  });
  expect(serial.typed).toBe(input);
  const sessions = async () =>
    (await site.rackwire.changes(node.uuid)).filter(({ type }) => type.startsWith("rackwire.node.console"));
  await until(async () => (await sessions()).length === 2);
  expect(await sessions()).toMatchObject([
    { type: "rackwire.node.console.open", actor: expect.any(String) },
    { type: "rackwire.node.console.close", payload: { reason: "The client left." } },
  ]);
});

test("on a terminal, Ctrl-C goes to the machine and Ctrl-] leaves", async () => {
  const node = await enabledNode();
  const command = `${process.execPath} ${built("rackwire")} console ${node.uuid}`;
  const { stdin, seen, ended } = start("script", ["--quiet", "--return", "--command", command, "/dev/null"]);
  await until(() => seen.stdout.includes("Ctrl-]"));
  stdin.write("a\x03b");
  await until(() => seen.stdout.includes("A\x03B"));
  stdin.write("\x1d");
  expect((await ended).code).toBe(0);
});

test("a session that a killed client left at the BMC is ended first, and a newer session ends an older", async () => {
  const node = await enabledNode();
  const login = `-I lanplus -C 3 -H 127.0.0.1 -p ${driver_info.ipmi_port} -U admin -P ${PASSWORD}`;
  const stale = start("ipmitool", `${login} sol activate`.split(" "));
  stale.stdin.write("x");
  await until(() => stale.seen.stdout.endsWith("X"));
  stale.child.kill("SIGKILL");

  const older = dial(node, [], basic("admin", ADMIN_PASSWORD));
  await older.works();
  await dial(node, [], basic("admin", ADMIN_PASSWORD)).works();
  expect(await older.closed).toBe("Another session has taken the console over.");
});

test("a Redfish node with IPMI details has a console, which a browser opens with a token and policy ends", async () => {
  const project = await createProject(site.rackwire);
  const node = await enabledNode({
    driver: "redfish",
    console_interface: "ipmitool-socat",
    driver_info: { ...site.rack.machines[0].driverInfo, ...driver_info },
    owner: project.id,
  });
  const offer = async (roles) => {
    const { auth } = await createUser(site.rackwire, { project, roles });
    return [STREAM_SUBPROTOCOL, `rackwire.token.${auth["X-Auth-Token"]}`];
  };
  const member = await offer(["member"]);
  const refused = [
    dial(node),
    dial(node, await offer(["reader"])),
    dial(node, member, { Origin: "http://127.0.0.1:1" }),
  ];
  await until(() => refused.every(({ seen }) => seen.status));
  expect(refused.map(({ seen }) => seen.status)).toEqual([401, 403, 403]);

  const { socket, seen, closed } = dial(node, member, { Origin: site.rackwire.url });
  await once(socket, "message");
  socket.send(Buffer.from("hello"));
  await until(() => seen.text === "HELLO");
  await site.patch({ name: node.uuid }, "/owner", "someone-else");
  expect(await closed).toContain("no longer visible");
});

test("disabling the console ends its session, and the command then says how to enable it", async () => {
  const node = await enabledNode();
  const session = dial(node, [], basic("admin", ADMIN_PASSWORD));
  await session.works();
  await setConsole(node, false);
  expect(await session.closed).toBe("The console has been disabled.");
  expect(await piped("", "rackwire", "console", node.uuid)).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("console enable"),
  });
});

test("a wrong password is told as such, and not shown", async () => {
  const node = await enabledNode({ driver_info: { ...driver_info, ipmi_password: "hunter2" } });
  const { code, stderr } = await piped("", "rackwire", "console", node.uuid);
  expect([code, stderr]).toEqual([1, expect.stringContaining("rejected the credentials")]);
  expect(stderr).not.toContain("hunter2");
});

test("an operator on site has the console while the control plane is down", async () => {
  const node = await enabledNode({ name: "on-site" });
  const onSite = ["rackwire-bridge", "--config", join(site.bridge.state, "../bridge.toml")];
  await until(async () =>
    (await start(process.execPath, [built(onSite[0]), ...onSite.slice(1), "nodes"]).ended).stdout.includes(
      node.name,
    ),
  );
  await site.rackwire.kill();
  expect(await piped("uptime\r", ...onSite, "console", node.name)).toEqual({
    code: 0,
    stdout: "UPTIME\r",
    stderr: "",
  });
});
