/** Rackwire as its users get it. Installs are slow, so there are three, and they overlap. */
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { interruptAll, run, type } from "./terminal.ts";

const { version } = JSON.parse(readFileSync("package.json", "utf8"));
const root = mkdtempSync(join(tmpdir(), "rackwire-package-"));
const [repository, checkout, fromGit, fromTarball, site] = [
  "repository",
  "checkout",
  "git",
  "tarball",
  "site",
].map((name) => join(root, name));
const SERVE = "serve --port 0 --tls-port 0";
const READY = /Console +(\S+)\/console\n/;
const isOnPath = (program) => spawnSync("sh", ["-c", `command -v ${program}`]).status === 0;

/** The README up to its second heading. */
const firstScreen = readFileSync("README.md", "utf8").split(/^## /m).slice(0, 2).join("");
const [firstTerminal, ...laterBlocks] = [...firstScreen.matchAll(/^```sh\n(.*?)^```/gms)].map(
  ([, block]) => block,
);
const secondTerminal = laterBlocks.join("").split("\n");
const isOpenstack = (line) => line.startsWith("openstack ");
const consoleUrl = new URL(/<(http:\S+\/console)>/.exec(firstScreen)[1]);

async function expectConsole(url) {
  const page = await (await fetch(url)).text();
  const script = await fetch(new URL(/<script type="module" src="(.+?)"/.exec(page)[1], url));
  expect([script.status, script.headers.get("content-type")]).toEqual([
    200,
    "text/javascript; charset=utf-8",
  ]);
  await script.arrayBuffer();
}

let gitInstall;
let readmeServer;

beforeAll(async () => {
  // The README's port is fixed. If it is taken, what answers there is not ours to send anything to.
  const probe = createServer().listen(Number(consoleUrl.port), consoleUrl.hostname);
  await once(probe, "listening");
  await once(probe.close(), "close");

  // The work tree as it is, committed or not.
  const left = [".git/", ...readFileSync(".gitignore", "utf8").split("\n")];
  for (const name of readdirSync(".").filter((each) => !left.includes(each) && !left.includes(`${each}/`)))
    cpSync(name, join(repository, name), { recursive: true });
  await run(
    repository,
    `git init -q; git add -A
     git -c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false commit -qm Snapshot
     git clone -q . "${checkout}"`,
  );
  for (const folder of [fromGit, fromTarball, site]) mkdirSync(folder);
  gitInstall = type(fromGit, `npm install --prefix . "git+file://${repository}"`);
  readmeServer = type(checkout, firstTerminal);
  await readmeServer.waitFor(READY);
});

afterAll(async () => {
  await interruptAll();
  rmSync(root, { recursive: true, force: true, maxRetries: 5 });
});

describe("the README's first screen, in a fresh clone", () => {
  test("its commands deploy a node, and the console is where it says", async () => {
    const output = await run(checkout, secondTerminal.filter((line) => !isOpenstack(line)).join("\n"));
    expect(output).toContain("sim-1 is active.");
    await expectConsole(consoleUrl);
  });

  test("its openstack commands show that node", async ({ skip }) => {
    skip(!isOnPath("openstack"), "NOT RUN: the openstack client is not on PATH");
    const lines = secondTerminal.filter((line) => isOpenstack(line) || line.startsWith("export "));
    expect(await run(checkout, lines.join("\n"))).toMatch(/sim-1.*active/);
  });
});

describe.concurrent("the package", () => {
  async function deployWith(folder, bin) {
    const server = type(folder, `${bin}/rackwire ${SERVE}`);
    const [, url] = await server.waitFor(READY);
    expect(await run(folder, `${bin}/rackwire provision sim-1`)).toContain("sim-1 is active.");
    expect(await run(folder, `${bin}/rackwire-bridge --version`)).toBe(`${version}\n`);
    await expectConsole(`${url}/console`);
    return url;
  }

  test("from a git URL, it deploys a node, and brings no build tool", async () => {
    await gitInstall.succeeded();
    await deployWith(fromGit, "node_modules/.bin");
    const installed = readdirSync(join(fromGit, "node_modules"));
    for (const name of ["typescript", "vitest", "react"]) expect(installed).not.toContain(name);
  });

  test("from a tarball, with no install script, it deploys a node, and its bridge is one file", async () => {
    // `npm install` has built the clone already.
    await run(checkout, `npm pack --ignore-scripts --pack-destination "${root}"`);
    await run(fromTarball, `npm install --global --prefix . --ignore-scripts ../rackwire-${version}.tgz`);
    const url = await deployWith(fromTarball, "bin");

    const installed = join(fromTarball, "lib/node_modules/rackwire");
    expect(readdirSync(join(installed, "systemd"))).toEqual(readdirSync("systemd"));
    cpSync(join(installed, "dist/rackwire-bridge.js"), join(site, "rackwire-bridge"));
    await run(fromTarball, `bin/rackwire bridge create far > "${site}/token"`);
    // The metrics' library is loaded late, so it is the likeliest to be missing.
    const config = `url = "${url}"\ntoken_file = "token"\nstate_dir = "state"\nhardware_types = []\n[metrics]\nlisten = "127.0.0.1:0"\n`;
    writeFileSync(join(site, "bridge.toml"), config);
    await type(site, "./rackwire-bridge --config bridge.toml").waitFor(/Connected to the control plane/);
    expect(await run(site, "./rackwire-bridge doctor --config bridge.toml")).toMatch(/^ok +tunnel/m);
  });
});

test("systemd finds no fault in the units, with each drop-in", async ({ skip }) => {
  skip(!isOnPath("systemd-analyze"), "NOT RUN: systemd-analyze is not on PATH");
  // It checks that the commands exist.
  const read = (name) => readFileSync(`systemd/${name}`, "utf8").replace("/usr/local", fromTarball);
  const bridge = read("rackwire-bridge.service");
  const units = [
    read("rackwire.service"),
    bridge,
    bridge + read("dhcp.conf"),
    bridge + read("hypervisor.conf"),
  ];
  for (const [index, unit] of units.entries()) writeFileSync(join(site, `unit-${index}.service`), unit);
  expect(await run(site, "systemd-analyze verify ./*.service")).not.toContain("unit-");
});
