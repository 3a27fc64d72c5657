/** The real bridge and dnsmasq in one network namespace, asked for leases from another. Needs root. */
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { expect, onTestFinished, test, vi } from "vitest";

const [ENROLLED, STRANGER] = ["52:54:00:00:00:01", "52:54:00:00:00:02"];
const [BRIDGE, SITE_SERVER] = ["10.77.0.1", "10.77.0.2"];
const SCRIPT_URL = `http://${BRIDGE}:6386/boot.ipxe`;
const OWN = { dhcp: "own", range: ["10.77.0.100", "10.77.0.200"] };

const CONTROL_PLANE = `require("http").createServer((_, response) =>
  response.end('{"macs":["${ENROLLED}"],"next":null}')).listen(8787, "127.0.0.1", () => console.log("ready"))`;

/** Sends a packet from the DHCP client's port, and prints those that come back within a second. */
const EXCHANGE = `const [packet, host, port] = process.argv.slice(1), socket = require("dgram").createSocket("udp4");
  socket.on("message", (reply, { address }) => console.log(address, reply.toString("hex")));
  socket.bind(68, () => { socket.setBroadcast(true); socket.send(Buffer.from(packet, "hex"), +port, host); });
  setTimeout(() => socket.close(), 1000)`;

function dhcpPacket(mac, { architecture, ipxe, type = 1, menuItem, takes }) {
  const option = (code, value) => [code, value.length, ...Buffer.from(value)];
  const header = Buffer.alloc(236);
  header.set([1, 1, 6, 0, ...randomBytes(4), 0, 0, 0x80]);
  if (type === 3 && !takes) header.set([10, 77, 0, 3], 12);
  header.write(mac.replaceAll(":", ""), 28, "hex");
  const options = [
    ...[99, 130, 83, 99, ...option(53, [type]), ...option(55, [1, 3, 6, 43, 60, 175])],
    ...(architecture === undefined ? [] : [...option(60, "PXEClient"), ...option(93, [0, architecture])]),
    ...(ipxe ? option(77, "iPXE") : []),
    ...(takes
      ? [
          ...option(54, takes.from.split(".").map(Number)),
          ...option(50, takes.address.split(".").map(Number)),
        ]
      : []),
    ...(menuItem ? option(43, option(71, [...menuItem, 0, 0])) : []),
  ];
  return Buffer.concat([header, Buffer.from([...options, 255])], 400);
}

function parseOptions(bytes) {
  const options = {};
  for (let at = 0; at < bytes.length && bytes[at] !== 255; at += 2 + bytes[at + 1]) {
    options[bytes[at]] = bytes.subarray(at + 2, at + 2 + bytes[at + 1]);
  }
  return options;
}

function parseReply(line) {
  const [from, hex] = line.split(" ");
  const reply = Buffer.from(hex, "hex");
  const options = parseOptions(reply.subarray(240));
  const file = reply.toString("latin1", 108, 236).split("\0")[0];
  return { from, address: reply.subarray(16, 20).join("."), file, options };
}

/** Three hosts on one switch: the bridge, the site's DHCP server and a machine. */
function network(subnet) {
  const directory = mkdtempSync(join(tmpdir(), "rackwire dhcp, #"));
  const namespace = (host) => `rw-dhcp-${process.pid}-${host}`;
  const ip = (command) => execFileSync("ip", command.split(" "), { encoding: "utf8" });
  const hosts = ["bridge", "site", "machine"];
  onTestFinished(() => {
    for (const name of [...hosts, "switch"].map(namespace)) {
      for (const pid of ip(`netns pids ${name}`).match(/\d+/g) ?? []) process.kill(Number(pid), "SIGKILL");
      ip(`netns delete ${name}`);
    }
    rmSync(directory, { recursive: true, force: true, maxRetries: 3 });
  });
  const switched = namespace("switch");
  ip(`netns add ${switched}`);
  ip(`-n ${switched} link add br0 up type bridge`);
  for (const [index, host] of hosts.entries()) {
    const name = namespace(host);
    ip(`netns add ${name}`);
    ip(`-n ${switched} link add port${index} master br0 up type veth peer eth0 netns ${name}`);
    for (const command of [
      "link set lo up",
      "link set eth0 up",
      `addr add 10.77.0.${index + 1}/24 dev eth0`,
      "route add default dev eth0",
    ]) {
      ip(`-n ${name} ${command}`);
    }
  }

  const inside = (host, command) => ["netns", "exec", namespace(host), ...command];
  const run = (host, ...command) => execFileSync("ip", inside(host, command), { encoding: "utf8" });
  /** Resolves once the output matches, and rejects with the output if the program ends first. */
  const start = (host, ready, ...command) =>
    new Promise((resolve, reject) => {
      const child = spawn("ip", inside(host, command));
      let output = "";
      for (const stream of [child.stdout, child.stderr]) {
        stream.on("data", (data) => {
          output += data;
          if (ready.test(output)) resolve(child);
        });
      }
      child.on("close", () => reject(new Error(output)));
    });

  const config = join(directory, "bridge.toml");
  const netboot = {
    listen: `${BRIDGE}:6386`,
    subnets: [{ cidr: "10.77.0.0/24", interface: "eth0", ...subnet }],
  };
  const allow = { machine_networks: ["10.77.0.0/24"] };
  writeFileSync(
    config,
    stringify({ url: "http://127.0.0.1:8787", token: "lab", state_dir: "state", allow, netboot }),
  );
  const stateFile = (name) => join(directory, "state/dnsmasq", name);

  return {
    directory,
    run,
    dnsmasqPid: () => Number(readFileSync(stateFile("eth0.pid"), "utf8")),
    startControlPlane: () => start("bridge", /ready/, process.execPath, "-e", CONTROL_PLANE),
    startOtherServer: (host) =>
      start(
        host,
        /started/,
        "dnsmasq",
        "--no-daemon",
        "--conf-file=/dev/null",
        "--port=0",
        "--leasefile-ro",
        "--no-ping",
        "--dhcp-range=10.77.0.50,10.77.0.60",
      ),
    async startBridge() {
      const command = [process.execPath, "--import", "tsx", "agent-bridge/main.ts", "--config", config];
      const child = await start("bridge", /serving network boot/, ...command);
      await vi.waitFor(() => expect(readFileSync(stateFile("hosts"), "utf8")).toContain(ENROLLED), 20_000);
      return child;
    },
    ask(mac, client = {}, to = ["255.255.255.255", "67"]) {
      const output = run(
        "machine",
        process.execPath,
        "-e",
        EXCHANGE,
        dhcpPacket(mac, client).toString("hex"),
        ...to,
      );
      return (output.match(/.+/g) ?? []).map(parseReply).sort((a, b) => a.from.localeCompare(b.from));
    },
  };
}

test("its own server leases to enrolled machines only, and leads each firmware through iPXE", async () => {
  const lab = network({ ...OWN, dns: ["10.77.0.53"] });
  await lab.startControlPlane();
  await lab.startBridge();
  const [offer] = lab.ask(ENROLLED, { architecture: 0 });
  expect(offer).toMatchObject({
    from: BRIDGE,
    file: "undionly.kpxe",
    address: expect.stringMatching(/\.[12]\d\d$/),
  });
  expect([offer.options[3], offer.options[6].join(".")]).toEqual([undefined, "10.77.0.53"]);
  expect(lab.ask(ENROLLED, { architecture: 7 })).toMatchObject([{ file: "snponly.efi" }]);
  expect(lab.ask(ENROLLED, { architecture: 7, ipxe: true })).toMatchObject([
    { file: SCRIPT_URL, address: offer.address, options: { 175: Buffer.of(176, 1, 1, 255) } },
  ]);
  expect(lab.ask(STRANGER, { architecture: 0 })).toEqual([]);

  for (const file of ["undionly.kpxe", "snponly.efi"]) {
    const copy = join(lab.directory, file);
    lab.run("machine", "busybox", "tftp", "-g", "-r", file, "-l", copy, BRIDGE);
    expect(readFileSync(copy).equals(readFileSync(join("/usr/lib/ipxe", file)))).toBe(true);
  }
});

test("beside another server, a machine may take either offer, and the other stays silent", async () => {
  const lab = network(OWN);
  await lab.startControlPlane();
  await lab.startBridge();
  await lab.startOtherServer("site");
  const offers = lab.ask(ENROLLED);
  expect(offers.map(({ from }) => from)).toEqual([BRIDGE, SITE_SERVER]);
  for (const takes of offers) {
    const acknowledged = { from: takes.from, address: takes.address, options: { 53: Buffer.of(5) } };
    expect(lab.ask(ENROLLED, { type: 3, takes })).toMatchObject([acknowledged]);
  }
});

test("as a proxy beside the site's server, it answers only enrolled PXE clients, and with no address", async () => {
  const lab = network({ dhcp: "proxy" });
  await Promise.all([lab.startControlPlane(), lab.startOtherServer("site")]);
  await lab.startBridge();
  const [proxy, site] = [{ from: BRIDGE, address: "0.0.0.0" }, { from: SITE_SERVER }];
  const secondExchange = [BRIDGE, "4011"];
  // BIOS firmware is offered a menu of one item, and then asks for that item's file.
  for (const [ipxe, file] of [
    [false, "undionly.kpxe"],
    [true, SCRIPT_URL],
  ]) {
    const offers = lab.ask(ENROLLED, { architecture: 0, ipxe });
    expect(offers).toMatchObject([proxy, site]);
    const menuItem = parseOptions(offers[0].options[43])[9].subarray(0, 2);
    expect(lab.ask(ENROLLED, { architecture: 0, ipxe, type: 3, menuItem }, secondExchange)).toMatchObject([
      { file },
    ]);
  }
  expect(lab.ask(ENROLLED)).toMatchObject([site]);
  expect(lab.ask(STRANGER, { architecture: 0 })).toMatchObject([site]);

  // UEFI firmware asks for its file with no menu.
  const request = (mac, ipxe) => lab.ask(mac, { architecture: 7, type: 3, ipxe }, secondExchange);
  expect(request(ENROLLED, false)).toMatchObject([{ file: "snponly.efi" }]);
  expect(request(ENROLLED, true)).toMatchObject([{ file: SCRIPT_URL }]);
  expect(request(STRANGER, false)).toEqual([]);
});

test("where OVN gives the addresses, it serves iPXE by TFTP and answers no DHCP", async () => {
  const lab = network({ dhcp: "ovn" });
  await lab.startControlPlane();
  await lab.startBridge();
  expect(lab.ask(ENROLLED, { architecture: 0 })).toEqual([]);
  const copy = join(lab.directory, "copy");
  lab.run("machine", "busybox", "tftp", "-g", "-r", "undionly.kpxe", "-l", copy, BRIDGE);
  expect(readFileSync(copy).equals(readFileSync("/usr/lib/ipxe/undionly.kpxe"))).toBe(true);
});

test("DHCP comes back after dnsmasq is killed, and after the bridge is, with the control plane away", async () => {
  const lab = network(OWN);
  const controlPlane = await lab.startControlPlane();
  const bridge = await lab.startBridge();
  controlPlane.kill();
  process.kill(lab.dnsmasqPid(), "SIGKILL");
  await vi.waitFor(() => expect(lab.ask(ENROLLED)).toHaveLength(1), 20_000);

  const orphan = lab.dnsmasqPid();
  bridge.kill("SIGKILL");
  await once(bridge, "exit");
  const successor = await lab.startBridge();
  expect(lab.dnsmasqPid()).not.toBe(orphan);
  expect(lab.ask(ENROLLED)).toHaveLength(1);

  const last = lab.dnsmasqPid();
  successor.kill();
  await once(successor, "exit");
  expect([existsSync(`/proc/${last}`), lab.ask(ENROLLED)]).toEqual([false, []]);
});

test("the bridge does not start where another server has the DHCP port, or without its own address", async () => {
  const lab = network(OWN);
  await lab.startOtherServer("bridge");
  await expect(lab.startBridge()).rejects.toThrow(/did not start on eth0: .*Address already in use/);
  lab.run("bridge", "ip", "link", "delete", "eth0");
  await expect(lab.startBridge()).rejects.toThrow(/cannot listen on 10.77.0.1:6386/);
});
