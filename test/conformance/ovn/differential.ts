/** The same topology on the real Neutron and on Rackwire, each with an OVN of its own, whose rows must be equal. */
import { setTimeout } from "node:timers/promises";
import type { Check } from "../check.ts";
import { at, Server } from "../differential/server.ts";
import { createCallers, headersFor } from "../network/callers.ts";
import networkCheck from "../network/differential.ts";
import { startOvn } from "../ovn.ts";
import { ADMIN_PASSWORD, iniFile, type Sandbox, SOURCES_IN_ROOT } from "../sandbox.ts";
import { Builder } from "./builder.ts";
import { DELIBERATE, type Difference } from "./deliberate.ts";
import { valuesOf } from "./northbound.ts";
import { type Profile, profileNamed } from "./profiles.ts";
import { STAGES } from "./topology.ts";

const UPSTREAM = `${SOURCES_IN_ROOT}/network/upstream`;
const NEUTRON_URL = "http://127.0.0.1:9696";
/** As in neutron.conf. */
const NEUTRON_OVN_PORT = 6641;
const RACKWIRE_OVN_PORT = 6643;
const HOSTS = ["gateway-2", "compute-1", "compute-2"];
const BASIC = { Authorization: `Basic ${btoa(`admin:${ADMIN_PASSWORD}`)}` };
const remote = (port: number) => `tcp:127.0.0.1:${port}`;

/** Both servers finish some of their work after they answer. */
const PATIENCE_SECONDS = 10;

interface Side {
  builder: Builder;
  northbound: string;
  southbound: string;
}

/** Only a service may set a port's `binding:profile`. */
async function makeAdminService(url: string): Promise<void> {
  const keystone = new Server(`${url}/identity/v3`, () => BASIC);
  const pathOf = async (kind: string, name: string) => {
    const { body } = await keystone.send({ method: "GET", path: `/${kind}?name=${name}`, version: null });
    return `/${kind}/${at(body, `${kind}.0.id`)}`;
  };
  const parts = [pathOf("projects", "admin"), pathOf("users", "admin"), pathOf("roles", "service")];
  await keystone.send({ method: "PUT", path: (await Promise.all(parts)).join(""), version: null });
}

/** Two gateways and two hosts, all on both physical networks. */
async function startChassis(sandbox: Sandbox, name: string, port: number): Promise<void> {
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

async function startNeutron(sandbox: Sandbox, sections: Profile["neutron"]): Promise<void> {
  await startChassis(sandbox, "neutron-ovn", NEUTRON_OVN_PORT);
  await sandbox.run("databases", ["bash", `${UPSTREAM}/prepare.sh`]);
  const more = sandbox.write(
    "more.conf",
    iniFile({ DEFAULT: { vlan_transparent: true, vlan_qinq: true }, ...sections }),
  );
  const config = `OS_NEUTRON_CONFIG_FILES=${UPSTREAM}/neutron.conf;${more}`;
  await sandbox.startServer(
    "neutron",
    ["uwsgi", "--ini", `${UPSTREAM}/uwsgi.ini`, "--env", config],
    `${NEUTRON_URL}/`,
  );
}

async function startRackwire(sandbox: Sandbox, body: Profile["rackwire"]): Promise<string> {
  await startChassis(sandbox, "ovn", RACKWIRE_OVN_PORT);
  const remotes = ["--ovn-nb", remote(RACKWIRE_OVN_PORT), "--ovn-sb", remote(RACKWIRE_OVN_PORT + 1)];
  const url = await sandbox.startRackwire(["--dns-domain", "example.org.", ...remotes]);
  await makeAdminService(url);
  await new Server(url, () => BASIC).send({
    method: "PATCH",
    path: "/rackwire/v1/settings",
    version: null,
    body,
  });
  return url;
}

async function startBoth(sandbox: Sandbox, { neutron, rackwire }: Profile): Promise<[Side, Side]> {
  const [url] = await Promise.all([startRackwire(sandbox, rackwire), startNeutron(sandbox, neutron)]);
  const callers = await createCallers(url, ADMIN_PASSWORD);
  const side = (server: Server, port: number) => ({
    builder: new Builder(server),
    northbound: remote(port),
    southbound: remote(port + 1),
  });
  return [
    side(new Server(NEUTRON_URL, headersFor(callers, "upstream")), NEUTRON_OVN_PORT),
    side(new Server(`${url}/networking`, headersFor(callers, "rackwire")), RACKWIRE_OVN_PORT),
  ];
}

async function read(sandbox: Sandbox, { builder, northbound }: Side) {
  const dump = `ovsdb-client --format=json dump ${northbound} >northbound.json`;
  await sandbox.run("dump", ["bash", "-c", dump]);
  return valuesOf(sandbox.read("northbound.json"), await builder.labels());
}

const explanationOf = (difference: Difference) =>
  DELIBERATE.find(({ path, only }) => path.test(difference.path) && (only?.(difference) ?? true));

async function compare(sandbox: Sandbox, sides: [Side, Side], stage: string) {
  for (let waited = 0; ; waited += 2) {
    await setTimeout(2000);
    const [upstream, rackwire] = [await read(sandbox, sides[0]), await read(sandbox, sides[1])];
    const paths = [...new Set([...upstream.keys(), ...rackwire.keys()])].sort();
    const differences = paths
      .map((path) => ({ stage, path, upstream: upstream.get(path), rackwire: rackwire.get(path) }))
      .filter((each) => each.upstream !== each.rackwire);
    if (waited < PATIENCE_SECONDS && !differences.every(explanationOf)) continue;
    sandbox.write(`${stage}.txt`, paths.map((path) => `${path} = ${upstream.get(path)}\n`).join(""));
    return { differences, rows: paths.filter((path) => !path.includes(": ")).length, values: paths.length };
  }
}

export default {
  packages: networkCheck.packages,
  async run(sandbox, { only }) {
    const sides = await startBoth(sandbox, profileNamed(only));
    const seen = new Set<unknown>();
    for (const [stage, act] of Object.entries(STAGES)) {
      await Promise.all(sides.map(({ builder }) => act(builder)));
      if (stage === "built") {
        for (const { builder, southbound } of sides) {
          const port = builder.idOf("one");
          const plug = ["lsp-bind", port, "compute-1", "--", "set", "Port_Binding", port, "up=true"];
          await sandbox.run("plug", ["ovn-sbctl", `--db=${southbound}`, "wait-until", "Port_Binding", port]);
          await sandbox.run("plug", ["ovn-sbctl", `--db=${southbound}`, ...plug]);
        }
      }
      const { differences, rows, values } = await compare(sandbox, sides, stage);
      for (const each of differences) seen.add(explanationOf(each));
      const unexplained = differences.filter((each) => !explanationOf(each));
      console.log(
        `${stage}: ${rows} rows, ${values} values, ${differences.length - unexplained.length} documented differences`,
      );
      for (const { path, upstream = "(none)", rackwire = "(none)" } of unexplained) {
        console.log(`DIFFERENT ${path}\n  Neutron:  ${upstream}\n  Rackwire: ${rackwire}`);
      }
    }
    const unseen = DELIBERATE.filter((each) => !seen.has(each));
    for (const { title } of unseen) console.log(`DOCUMENTED, but never seen: ${title}`);
    return !seen.has(undefined) && unseen.length === 0;
  },
} satisfies Check;
