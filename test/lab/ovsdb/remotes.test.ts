import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { network } from "../../agent-bridge/ovn/scripted-record.ts";
import { Daemon, run, until } from "../ovn/processes.ts";
import { soon, startSite } from "./attached.ts";

const SCHEMA = "/usr/share/ovn/ovn-nb.ovsschema";

/** Another northbound server, whose database is the file `NAME.db`. */
async function startServer({ central }, name, ...options) {
  const path = (ending) => join(central.folder, `${name}.${ending}`);
  const remote = `unix:${path("sock")}`;
  const command = ["ovsdb-server", `--remote=p${remote}`, `--unixctl=${path("ctl")}`, ...options, path("db")];
  const daemon = new Daemon(command, path("log"), () => run(["ovsdb-client", "list-dbs", remote]));
  onTestFinished(() => daemon.kill());
  await daemon.start();
  return Object.assign(daemon, { remote, log: () => readFileSync(path("log"), "utf8") });
}

async function listening(site, name, scheme, ...options) {
  await run(["ovsdb-tool", "create", join(site.central.folder, `${name}.db`), SCHEMA]);
  const server = await startServer(site, name, `--remote=p${scheme}:0:127.0.0.1`, ...options);
  const [, port] = await until("it listens", () => /listening on port (\d+)/.exec(server.log()));
  return { ...server, address: `${scheme}:127.0.0.1:${port}` };
}

const switches = (remote) => run(["ovn-nbctl", `--db=${remote}`, "--timeout=20", "ls-list"]);

/** Self-signed, and naming no address, like those of `ovs-pki`. */
async function certify({ central }, name) {
  const [key, cert] = ["key", "pem"].map((ending) => join(central.folder, `${name}.${ending}`));
  const request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes".split(" ");
  await run([...request, "-subj", `/CN=${name}`, "-keyout", key, "-out", cert]);
  return { key, cert };
}

test("over TCP, passes over a server that is down, and starts a database that nobody has", async () => {
  const site = await startSite();
  const { address, remote } = await listening(site, "plain", "tcp");
  site.record.set(network("blue"));
  await site.attach({ northbound: `unix:${site.central.folder}/none.sock,${address}` }).inStep();
  expect(await switches(remote)).toContain("(blue)");
});

test("over TLS, shows its certificate and trusts only its CA", async () => {
  const site = await startSite();
  const [server, client] = [await certify(site, "server"), await certify(site, "client")];
  const keys = [`--private-key=${server.key}`, `--certificate=${server.cert}`, `--ca-cert=${client.cert}`];
  const { address, remote } = await listening(site, "secure", "ssl", ...keys);
  const settings = { northbound: address, key_file: client.key, certificate_file: client.cert };
  site.record.set(network("blue"));

  const distrustful = site.attach({ ...settings, ca_file: client.cert });
  await soon(() => distrustful.status().problem).toContain("SELF_SIGNED_CERT");
  await site.attach({ ...settings, ca_file: server.cert }).inStep();
  expect(await switches(remote)).toContain("(blue)");
});

test("says so when a remote serves the wrong database", async () => {
  const site = await startSite();
  const bridge = site.attach({ northbound: site.remotes.southbound });
  await bridge.settled;
  expect(bridge.status().problem).toMatch(/OVN_Northbound at .*sb.sock \(it does not serve that database\)/);
});

test("finds the leader of a cluster, and follows it when it is killed", async () => {
  const site = await startSite();
  const file = (name) => join(site.central.folder, name);
  const raft = (name) => `unix:${file(`${name}.raft`)}`;
  await run(["ovsdb-tool", "create-cluster", file("a.db"), SCHEMA, raft("a")]);
  for (const name of ["b", "c"])
    await run(["ovsdb-tool", "join-cluster", file(`${name}.db`), "OVN_Northbound", raft(name), raft("a")]);
  const servers = await Promise.all(["b", "c", "a"].map((name) => startServer(site, name)));
  for (const { remote } of servers)
    await run(["ovsdb-client", "wait", remote, "OVN_Northbound", "connected"]);
  const northbound = servers.map(({ remote }) => remote).join(",");
  site.record.set(network("blue"));
  const bridge = site.attach({ northbound });
  await bridge.inStep();

  const [, chosen] = [...bridge.log.text().matchAll(/Connected to OVN_Northbound","remote":"(.*?)"/g)].at(-1);
  const status = await run([
    "ovs-appctl",
    "-t",
    chosen.replace(/^unix:(.*)sock$/, "$1ctl"),
    "cluster/status",
    "OVN_Northbound",
  ]);
  expect(status).toContain("Role: leader");
  await servers.find(({ remote }) => remote === chosen).kill();
  site.record.set(network("red"));
  await bridge.inStep();
  expect((await switches(northbound)).match(/\(\w+\)/g)).toEqual(["(blue)", "(red)"]);
});
