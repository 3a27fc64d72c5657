/** The real Ironic as it is deployed: API workers, a conductor behind JSON-RPC, and MariaDB. */
import { availableParallelism } from "node:os";
import { iniFile, RUN_IN_ROOT, SOURCES_IN_ROOT } from "../../conformance/sandbox.ts";
import { BAREMETAL_HEADERS, baremetalWorkloads } from "./baremetal-workloads.ts";
import { Client, poll } from "./client.ts";
import { AUTH_TOKEN_SECTION, startKeystone } from "./keystone.ts";
import { startWsgi } from "./wsgi.ts";

const PORT = 6385;
const IRONIC_URL = `http://127.0.0.1:${PORT}`;
const FAKED = ["bios", "boot", "deploy", "inspect", "management", "power", "raid", "rescue", "vendor"];

const configuration = (auth_strategy) =>
  iniFile({
    DEFAULT: {
      host: "127.0.0.1",
      my_ip: "127.0.0.1",
      state_path: RUN_IN_ROOT,
      auth_strategy,
      rpc_transport: "json-rpc",
      enabled_hardware_types: "fake-hardware",
      ...Object.fromEntries(FAKED.map((name) => [`enabled_${name}_interfaces`, "fake"])),
      enabled_network_interfaces: "noop",
    },
    json_rpc: { auth_strategy: "noauth", host_ip: "127.0.0.1" },
    conductor: { sync_power_state_interval: 0, power_failure_recovery_interval: 0 },
    database: { connection: "mysql+pymysql://ironic:ironic@127.0.0.1/ironic", max_pool_size: 20 },
    dhcp: { dhcp_provider: "none" },
    oslo_concurrency: { lock_path: RUN_IN_ROOT },
    keystone_authtoken: AUTH_TOKEN_SECTION,
  });

async function start(sandbox) {
  const configured = (auth) => ["--config-file", sandbox.write(`ironic-${auth}.conf`, configuration(auth))];
  const startApi = (auth) =>
    startWsgi(sandbox, "ironic-api", "ironic.wsgi:application", PORT, [
      `--pyargv=${configured(auth).join(" ")}`,
      `--processes=${availableParallelism()}`,
      "--threads=4",
    ]);
  await sandbox.run("mariadb", [
    "bash",
    `${SOURCES_IN_ROOT}/mariadb.sh`,
    "ironic",
    "--innodb-buffer-pool-size=512M",
    // With it, Ironic's conductor now and then fails a deployment on its own concurrent update.
    "--innodb-snapshot-isolation=OFF",
  ]);
  await sandbox.run("ironic-dbsync", ["ironic-dbsync", ...configured("noauth"), "create_schema"]);
  sandbox.spawn("ironic-conductor", ["ironic-conductor", ...configured("noauth")]);
  const stopApi = await startApi("noauth");
  const client = new Client(IRONIC_URL, BAREMETAL_HEADERS);
  await poll(async () => (await client.json("GET", "/v1/drivers")).drivers.length > 0);
  return {
    client,
    async authenticated() {
      const [token] = await Promise.all([startKeystone(sandbox), stopApi()]);
      await startApi("keystone");
      return new Client(IRONIC_URL, { ...BAREMETAL_HEADERS, ...token });
    },
  };
}

export default {
  name: "Ironic",
  targetRatio: 20,
  packages: [
    "ironic-api",
    "ironic-conductor",
    "keystone",
    "mariadb-server",
    "python3-pymysql",
    "uwsgi-plugin-python3",
  ],
  workloads: baremetalWorkloads,
  headers: BAREMETAL_HEADERS,
  start,
};
