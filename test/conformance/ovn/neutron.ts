/** The real Neutron, with an OVN that has the topology's chassis. */
import { startOvn } from "../ovn.ts";
import { iniFile, RUN_IN_ROOT, type Sandbox, SOURCES_IN_ROOT } from "../sandbox.ts";
import type { Profile } from "./profiles.ts";

const UPSTREAM = `${SOURCES_IN_ROOT}/network/upstream`;
const PID_FILE = `${RUN_IN_ROOT}/neutron.pid`;
const HOSTS = ["gateway-2", "compute-1", "compute-2"];
export const NEUTRON_URL = "http://127.0.0.1:9696";
/** As in neutron.conf. */
export const NEUTRON_OVN_PORT = 6641;
export const remote = (port: number) => `tcp:127.0.0.1:${port}`;

/** Two gateways and two hosts, all on both physical networks. */
export async function startChassis(sandbox: Sandbox, name: string, port: number): Promise<void> {
  await startOvn(sandbox, name, port, HOSTS);
  const set = (chassis: string, config: string) => [
    "--",
    "set",
    "Chassis",
    chassis,
    `other_config:${config}`,
  ];
  await sandbox.run(name, [
    ...["ovn-sbctl", `--db=${remote(port + 1)}`],
    ...set("gateway-2", "ovn-cms-options=enable-chassis-as-gw"),
    ...["gateway", ...HOSTS].flatMap((each) =>
      set(each, 'ovn-bridge-mappings="public:br-ex,backup:br-backup"'),
    ),
  ]);
}

export async function startNeutron(sandbox: Sandbox, sections: Profile["neutron"]): Promise<void> {
  await startChassis(sandbox, "neutron-ovn", NEUTRON_OVN_PORT);
  await sandbox.run("databases", ["bash", `${UPSTREAM}/prepare.sh`, "--innodb-flush-log-at-trx-commit=0"]);
  const more = sandbox.write(
    "more.conf",
    iniFile({ DEFAULT: { vlan_transparent: true, vlan_qinq: true }, ...sections }),
  );
  const config = `OS_NEUTRON_CONFIG_FILES=${UPSTREAM}/neutron.conf;${more}`;
  await sandbox.startServer(
    "neutron",
    // The end of a server ends the run, unless it was asked to stop.
    [
      "bash",
      "-c",
      'uwsgi "$@" && sleep infinity',
      "uwsgi",
      "--ini",
      `${UPSTREAM}/uwsgi.ini`,
      "--env",
      config,
      "--pidfile",
      PID_FILE,
    ],
    `${NEUTRON_URL}/`,
  );
}

export const stopNeutron = (sandbox: Sandbox): Promise<void> =>
  sandbox.run("stop", [
    "bash",
    "-c",
    `uwsgi --stop ${PID_FILE}; while (: </dev/tcp/127.0.0.1/9696); do sleep 0.2; done`,
  ]);
