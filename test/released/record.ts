/** Has a release's own control plane and bridge do some of everything, and keeps what they stored and said. */
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { startRack } from "../../agent-bridge/simulator/rack.ts";
import { toLines } from "../../cli/backup/archive.ts";
import { BridgeProcess } from "../support/bridge-process.ts";
import { clusterOf } from "../support/cluster.ts";
import { Rackwire } from "../support/rackwire.ts";
import { until } from "../support/site.ts";
import { Wiretap } from "../support/wiretap.ts";
import { withStore } from "./store.ts";

const LOOPBACK = ["127.0.0.1/32"];
const TABLES = `select name from sqlite_master where type = 'table'
  and name not glob 'sqlite*' and name not glob '_cf*' and name not in ('d1_migrations', 'backup_transfers')`;
/** The rest of the log is more of the same. */
const ENTRIES_KEPT = 12;
const READS = [
  ...["nodes/deployed", "nodes/waiting", "ports/detail", "nodes/deployed/history"].map(
    (path) => `/v1/${path}`,
  ),
  ...["networks", "subnets", "ports", "routers", "security-groups"].map((path) => `/v2.0/${path}`),
  ...["/v3/users", "/v3/projects", "/rackwire/v1/settings"],
];

async function dump(d1, bucket) {
  const run = async (...statements) =>
    (await d1.batch(statements.map(d1.prepare))).map(({ results }) => results);
  const [names, migrations] = await run(TABLES, "select name from d1_migrations");
  const which = (name) => (name === "change_log" ? `desc limit ${ENTRIES_KEPT}` : "");
  const found = await run(
    ...names.map(({ name }) => `select * from "${name}" order by rowid ${which(name)}`),
  );
  const filled = names
    .map(({ name }, at) => ({ name, rows: found[at] }))
    .filter(({ rows }) => rows.length > 0);
  const blobs = [];
  for (const { key } of (await bucket.list()).objects) {
    const blob = await bucket.get(key);
    blobs.push({
      key,
      metadata: blob.customMetadata,
      base64: Buffer.from(await blob.arrayBuffer()).toString("base64"),
    });
  }
  return {
    level: migrations.length,
    tables: filled.map(({ name, rows }) => ({ name, columns: Object.keys(rows[0]), rows: rows.length })),
    parts: [...filled.map(({ name, rows }) => ({ table: name, rows: rows.map(Object.values) })), { blobs }],
  };
}

async function fill(rackwire, rack) {
  const { url, sha256 } = rack.images.disk;
  for (const [at, name] of ["deployed", "waiting"].entries()) {
    const { driverInfo: driver_info, mac } = rack.machines[at];
    const instance_info = { image_source: url, image_checksum: sha256 };
    const { uuid } = await rackwire.enrol({ name, driver: "redfish", driver_info, instance_info });
    await rackwire.ok("POST", "/v1/ports", { node_uuid: uuid, address: mac });
    for (const verb of ["manage", "provide"]) await rackwire.provision(name, verb);
  }
  expect(
    await rackwire.provision("deployed", "active", { configdrive: { user_data: "first" } }),
  ).toMatchObject({ provision_state: "active" });
  rack.machines[1].fault = "no-boot";
  await rackwire.ok("PUT", "/v1/nodes/waiting/states/provision", {
    target: "active",
    configdrive: { user_data: "second" },
  });
  await until(
    async () => (await rackwire.ok("GET", "/v1/nodes/waiting")).provision_state === "wait call-back",
  );

  const [{ id: project_id }] = (await rackwire.ok("GET", "/v3/projects")).projects;
  const { network } = await rackwire.ok("POST", "/v2.0/networks", { network: { name: "blue", project_id } });
  const { subnet } = await rackwire.ok("POST", "/v2.0/subnets", {
    subnet: { project_id, network_id: network.id, ip_version: 4, cidr: "10.1.0.0/24" },
  });
  await rackwire.ok("POST", "/v2.0/ports", { port: { project_id, network_id: network.id } });
  const { router } = await rackwire.ok("POST", "/v2.0/routers", { router: { project_id } });
  await rackwire.ok("PUT", `/v2.0/routers/${router.id}/add_router_interface`, { subnet_id: subnet.id });
}

test("records the release", async ({ onTestFinished }) => {
  const folder = join(import.meta.dirname, process.env.RELEASE);
  const [rack, rackwire, wiretap] = [
    await startRack({ size: 2 }),
    new Rackwire(["--no-bridge"]),
    new Wiretap(),
  ];
  const said = { hello: undefined, outcomes: {}, calls: {} };
  wiretap.onFrame = (frame) => {
    if (frame.type === "hello") said.hello = frame;
    if (frame.outcome?.status === "done") said.outcomes[wiretap.commands.get(frame.id).name] = frame.outcome;
  };
  // The ramdisk's calls and a config drive's have an answer only at one moment of a node's work.
  wiretap.onCall = (call) => {
    if (/^\/rackwire\/[^-]*$/.test(call.path.replace("power-", "")) && call.status < 300)
      said.calls[call.path] = call;
  };
  await wiretap.start((await rackwire.start()).url);
  await rackwire.ok("PATCH", "/rackwire/v1/settings", { automated_clean: false });
  const { token } = await rackwire.ok("POST", "/rackwire/v1/bridges", { name: "site-a" });
  const hasCluster = (await rackwire.request("GET", "/2/info")).status === 200;
  const { baseUrl, kernel, ramdisk } = rack.images;
  const bridge = new BridgeProcess({
    url: wiretap.url,
    token,
    allow: { bmc_networks: LOOPBACK, machine_networks: LOOPBACK, image_sources: [baseUrl] },
    netboot: { listen: "127.0.0.1:0", kernel, ramdisk },
    ...(hasCluster && {
      hypervisor: { name: "host1", address: "192.0.2.50", hypervisors: ["fake"], built_in_oses: ["noop"] },
    }),
  });
  onTestFinished(() => Promise.all([bridge.stop(), rackwire.stop(), rack.stop(), wiretap.stop()]));
  await bridge.start();
  rack.setBootUrl((await bridge.process.waitFor(/"netboot":"([^"]+)"/))[1]);
  await fill(rackwire, rack);
  if (hasCluster) await clusterOf(rackwire).create("web", { pnode: "host1" });

  const answers = {};
  for (const path of [...READS, ...(hasCluster ? ["/2/instances/web", "/2/jobs/1"] : [])])
    answers[path] = JSON.parse((await rackwire.request("GET", path)).text.replaceAll(rackwire.url, ""));
  const keys = (await rackwire.ok("GET", "/rackwire/v1/keys")).keys.map(({ id }) => id);
  await rackwire.kill();
  await bridge.kill();

  const { parts, ...store } = await withStore(rackwire.state, dump);
  const manifest = {
    format: 1,
    id: crypto.randomUUID(),
    software: said.hello.software,
    taken_at: new Date().toISOString(),
    keys,
    ...store,
  };
  const { tls: _, ...secrets } = JSON.parse(readFileSync(join(rackwire.state, "secrets.json"), "utf8"));
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "backup.jsonl"), await text(toLines(manifest, parts)));
  copyFileSync(join(bridge.state, "journal.jsonl"), join(folder, "journal.jsonl"));
  const lines = Object.entries({ secrets, token, ...said, answers }).map(([name, value]) =>
    JSON.stringify([name, value]),
  );
  writeFileSync(join(folder, "recorded.jsonl"), `${lines.join("\n")}\n`);
});
