/** The same topology on the real Neutron and on Rackwire, each with an OVN of its own, whose rows must be equal. */
import { setTimeout } from "node:timers/promises";
import type { Check } from "../check.ts";
import { Server } from "../differential/server.ts";
import { createCallers, headersFor, makeAdminService } from "../network/callers.ts";
import networkCheck from "../network/differential.ts";
import { ADMIN_PASSWORD, type Sandbox } from "../sandbox.ts";
import { Builder } from "./builder.ts";
import { DELIBERATE, type Difference } from "./deliberate.ts";
import { NEUTRON_OVN_PORT, NEUTRON_URL, remote, startChassis, startNeutron } from "./neutron.ts";
import { valuesOf } from "./northbound.ts";
import { type Profile, profileNamed } from "./profiles.ts";
import { STAGES } from "./topology.ts";

const RACKWIRE_OVN_PORT = 6643;
const BASIC = { Authorization: `Basic ${btoa(`admin:${ADMIN_PASSWORD}`)}` };

/** Both servers finish some of their work after they answer. */
const PATIENCE_SECONDS = 10;

interface Side {
  builder: Builder;
  northbound: string;
  southbound: string;
}

async function startRackwire(sandbox: Sandbox, body: Profile["rackwire"]): Promise<string> {
  await startChassis(sandbox, "ovn", RACKWIRE_OVN_PORT);
  const remotes = ["--ovn-nb", remote(RACKWIRE_OVN_PORT), "--ovn-sb", remote(RACKWIRE_OVN_PORT + 1)];
  const url = await sandbox.startRackwire(["--dns-domain", "example.org.", ...remotes]);
  await makeAdminService(url, ADMIN_PASSWORD);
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
