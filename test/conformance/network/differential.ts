/** Rackwire beside the real Neutron, with ML2/OVN on MariaDB. */
import type { Check } from "../check.ts";
import { runDifferential } from "../differential/run.ts";
import { OVN_PACKAGES, startOvn, startRackwireWithOvn } from "../ovn.ts";
import { ADMIN_PASSWORD, type Sandbox, SOURCES_IN_ROOT } from "../sandbox.ts";
import { createCallers, headersFor, projectsOf } from "./callers.ts";
import { CanonicalServer } from "./canonical.ts";
import { networkDialect } from "./dialect.ts";

const UPSTREAM = `${SOURCES_IN_ROOT}/network/upstream`;
const NEUTRON_URL = "http://127.0.0.1:9696";
/** As in neutron.conf. */
const NEUTRON_OVN_PORT = 6641;
const HOSTS = ["compute", "spare"];

async function startNeutron(sandbox: Sandbox): Promise<void> {
  await startOvn(sandbox, "neutron-ovn", NEUTRON_OVN_PORT, HOSTS);
  await sandbox.run("databases", ["bash", `${UPSTREAM}/prepare.sh`, "--innodb-flush-log-at-trx-commit=0"]);
  await sandbox.startServer("neutron", ["uwsgi", "--ini", `${UPSTREAM}/uwsgi.ini`], `${NEUTRON_URL}/`);
}

export default {
  packages: [
    "neutron-common",
    "python3-neutron",
    ...OVN_PACKAGES,
    "mariadb-server",
    "python3-pymysql",
    "uwsgi-core",
    "uwsgi-plugin-python3",
  ],
  async run(sandbox, selection) {
    const [url] = await Promise.all([
      startRackwireWithOvn(sandbox, ["--dns-domain", "example.org."], HOSTS),
      startNeutron(sandbox),
    ]);
    const callers = await createCallers(url, ADMIN_PASSWORD);
    const servers = {
      upstream: new CanonicalServer(NEUTRON_URL, headersFor(callers, "upstream")),
      rackwire: new CanonicalServer(`${url}/networking`, headersFor(callers, "rackwire")),
    };
    return runDifferential(sandbox, servers, networkDialect(projectsOf(callers)), selection);
  },
} satisfies Check;
