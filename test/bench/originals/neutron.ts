/** The real Neutron as it is deployed: two API workers with ML2/OVN, its background workers, and MariaDB. */
import { OVN_PACKAGES, startOvn } from "../../conformance/ovn.ts";
import { iniFile, RUN_IN_ROOT, SOURCES_IN_ROOT } from "../../conformance/sandbox.ts";
import { Client } from "./client.ts";
import { AUTH_TOKEN_SECTION, startKeystone } from "./keystone.ts";
import { networkWorkloads } from "./network-workloads.ts";
import { startWsgi } from "./wsgi.ts";

const UPSTREAM = `${SOURCES_IN_ROOT}/network/upstream`;
const PORT = 9696;
const NEUTRON_URL = `http://127.0.0.1:${PORT}`;
/** As in neutron.conf. */
const NORTHBOUND_PORT = 6641;

async function start(sandbox) {
  const files = (auth_strategy) => {
    const DEFAULT = { auth_strategy, api_paste_config: "/etc/neutron/api-paste.ini" };
    const own = iniFile({ DEFAULT, keystone_authtoken: AUTH_TOKEN_SECTION });
    return [`${UPSTREAM}/neutron.conf`, sandbox.write(`neutron-${auth_strategy}.conf`, own)];
  };
  const startApi = (auth) =>
    startWsgi(sandbox, "neutron-api", "neutron.wsgi.api:application", PORT, [
      `--env=OS_NEUTRON_CONFIG_FILES=${files(auth).join(";")}`,
      `--env=TMPDIR=${RUN_IN_ROOT}`,
      "--processes=2",
    ]);
  await startOvn(sandbox, "neutron-ovn", NORTHBOUND_PORT, []);
  await sandbox.run("mariadb", ["bash", `${UPSTREAM}/prepare.sh`, "--innodb-buffer-pool-size=512M"]);
  const stopApi = await startApi("noauth");
  for (const worker of ["neutron-ovn-maintenance-worker", "neutron-periodic-workers"])
    sandbox.spawn(worker, [worker, ...files("noauth").map((file) => `--config-file=${file}`)]);
  return {
    client: new Client(NEUTRON_URL),
    northboundPort: NORTHBOUND_PORT,
    async authenticated() {
      const [token] = await Promise.all([startKeystone(sandbox), stopApi()]);
      await startApi("keystone");
      return new Client(NEUTRON_URL, token);
    },
  };
}

export default {
  name: "Neutron",
  targetRatio: 50,
  packages: [
    ...["neutron-common", "python3-neutron", "keystone", ...OVN_PACKAGES],
    ...["mariadb-server", "python3-pymysql", "uwsgi-plugin-python3"],
  ],
  workloads: networkWorkloads,
  hasOvn: true,
  start,
};
