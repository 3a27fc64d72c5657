/** Imports a filled Neutron, compares what both then answer, and lets Rackwire take over its OVN. */
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout } from "node:timers/promises";
import { LabError } from "../../lab/lab-error.ts";
import type { Check } from "../check.ts";
import { at, parseOrKeep, type Request, Server, succeeded } from "../differential/server.ts";
import { createCallers, headersFor, makeAdminService } from "../network/callers.ts";
import { clear } from "../network/clearing.ts";
import networkCheck from "../network/differential.ts";
import { Builder } from "../ovn/builder.ts";
import { NEUTRON_OVN_PORT, NEUTRON_URL, remote, startNeutron, stopNeutron } from "../ovn/neutron.ts";
import { valuesOf } from "../ovn/northbound.ts";
import { profileNamed } from "../ovn/profiles.ts";
import { STAGES } from "../ovn/topology.ts";
import { ADMIN_PASSWORD, type Sandbox } from "../sandbox.ts";
import { compareAnswers, type Get, pathsOf } from "./answers.ts";
import { isDocumented, ROWS } from "./deliberate.ts";
import { fill, Switchable } from "./filling.ts";

const [NORTHBOUND, SOUTHBOUND] = [remote(NEUTRON_OVN_PORT), remote(NEUTRON_OVN_PORT + 1)];
const GATE_PORT = 9697;
const ATTEMPTS = 60;

const asAdmin = (project: string) => ({
  "X-User-Id": "admin",
  "X-Project-Id": project,
  "X-Roles": "admin,member,reader,service",
});

const getter =
  (server: Server, version: Request["version"]): Get =>
  async (path) => {
    const answer = await server.send({ method: "GET", path: `/v2.0/${path}`, version });
    return succeeded(answer) ? answer.body : answer.status;
  };

/** Stands in for keystonemiddleware, before the import's requests. It passes on nothing but a GET. */
async function startGate(neutron: Server): Promise<string> {
  const gate = createServer(async ({ method, url = "" }, response) => {
    const answer = method === "GET" ? await neutron.send({ method, path: url, version: "admin" }) : undefined;
    response.writeHead(answer?.status ?? 405).end(JSON.stringify(answer?.body));
  });
  await once(gate.listen(GATE_PORT, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${GATE_PORT}`;
}

async function readNorthbound(sandbox: Sandbox, labels: Map<string, string>) {
  await sandbox.run("dump", ["bash", "-c", `ovsdb-client --format=json dump ${NORTHBOUND} >northbound.json`]);
  const dump = sandbox.read("northbound.json");
  const tables = dump.trim().split("\n").map(parseOrKeep);
  const uuids = tables.flatMap((table) => {
    const column = Object(at(table, "headings")).indexOf("_uuid");
    const rows: unknown[] = Object(at(table, "data"));
    return rows.map((row) => `${at(table, "caption")} ${at(row, `${column}.1`)}`);
  });
  // `valuesOf` takes the two gateways for one, and here it matters which has which priority.
  return { uuids, values: valuesOf(dump.replaceAll('"gateway-2"', '"second-gateway"'), labels) };
}

async function untilInStep(sandbox: Sandbox): Promise<void> {
  // Twice in a row, since what the bridge reports of OVN changes the record in turn.
  for (let attempt = 0, streak = 0; streak < 2; attempt++) {
    const { status, stdout } = await sandbox.rackwire("ovn", "status");
    streak = status === 0 ? streak + 1 : 0;
    if (attempt === ATTEMPTS) throw new LabError(`OVN did not come into step:\n${stdout}`);
    await setTimeout(2000);
  }
}

export default {
  packages: networkCheck.packages,
  async run(sandbox, { only }) {
    let passed = true;
    const expectNone = (what: string, faults: string[]) => {
      console.log([`${faults.length === 0 ? "ok" : "FAILED"}: ${what}`, ...faults].join("\n  "));
      passed &&= faults.length === 0;
    };
    const profile = profileNamed(only);
    await startNeutron(sandbox, profile.neutron);
    // With a row of Neutron's in OVN, a bridge that is attached to it halts.
    await new Builder(new Server(NEUTRON_URL, () => asAdmin("early"))).create("early", "networks", {});
    const remotes = ["--ovn-nb", NORTHBOUND, "--ovn-sb", SOUTHBOUND];
    const url = await sandbox.startRackwire(["--dns-domain", "example.org.", ...remotes]);
    await sandbox.rackwire(
      "settings",
      ...Object.entries(profile.rackwire).map(([name, value]) => `${name}=${JSON.stringify(value)}`),
    );
    await makeAdminService(url, ADMIN_PASSWORD);
    const callers = await createCallers(url, ADMIN_PASSWORD);
    const neutron = new Server(NEUTRON_URL, headersFor(callers, "upstream"));
    const rackwire = new Server(`${url}/networking`, headersFor(callers, "rackwire"));

    const current = new Switchable(neutron);
    const site = new Builder(current);
    await fill(site, callers.member.project);
    await site.send("POST", "ports/@guest/bindings", { binding: { host: "compute-2" } });
    const port = site.idOf("one");
    const plug = ["lsp-bind", port, "compute-1", "--", "set", "Port_Binding", port, "up=true"];
    await sandbox.run("plug", ["ovn-sbctl", `--db=${SOUTHBOUND}`, ...plug]);
    // As a user who looked around would, this gives the project a default group in Rackwire too.
    await getter(rackwire, "member")("security-groups");
    const labels = await site.labels();
    const paths = await pathsOf(getter(neutron, "admin"), callers.member.project);
    const before = await readNorthbound(sandbox, labels);

    const from = await startGate(neutron);
    async function importing(what: string, ...options: string[]) {
      const { status, stdout, stderr } = await sandbox.rackwire(
        "import",
        "neutron",
        "--from",
        from,
        "--json",
        ...options,
      );
      expectNone(
        `${what} carries everything`,
        status === 0 ? [] : [stderr, JSON.stringify(at(parseOrKeep(stdout), "items"))],
      );
      return JSON.stringify(at(parseOrKeep(stdout), "counts"));
    }
    const [foreseen, done] = [await importing("a dry run", "--dry-run"), await importing("the import")];
    expectNone("the dry run foresaw the import", foreseen === done ? [] : [foreseen, done]);
    const own = new Server(url, () => ({ Authorization: `Basic ${btoa(`admin:${ADMIN_PASSWORD}`)}` }));
    const path = "/rackwire/v1/events?limit=1&type=rackwire.epoch.observe";
    // Every batch that writes logs one of these.
    const newest = async () =>
      at((await own.send({ method: "GET", path, version: null })).body, "events.0.id");
    const [logged, again] = [await newest(), await importing("a second import")];
    const isIdle =
      !/"(created|updated|kept|skipped)":[1-9]/.test(again) &&
      logged !== undefined &&
      logged === (await newest());
    expectNone("a second import changes nothing", isIdle ? [] : [again]);

    for (const caller of ["admin", "member"]) {
      const asked = caller === "admin" ? paths : paths.filter((path) => !/[0-9a-f]{12}/.test(path));
      const { differences, values } = await compareAnswers(
        asked,
        getter(neutron, caller),
        getter(rackwire, caller),
      );
      expectNone(
        `${asked.length} requests of the ${caller} give the same ${values} values, but for ${differences.length} documented`,
        differences
          .filter((each) => !isDocumented(each))
          .map((each) => `${each.path}: ${each.source} in Neutron, ${each.rackwire} in Rackwire`),
      );
    }

    function changesSince({ values }: typeof before, excused: RegExp[]): string[] {
      return [...new Set([...before.values.keys(), ...values.keys()])]
        .filter(
          (path) => before.values.get(path) !== values.get(path) && !excused.some((each) => each.test(path)),
        )
        .map((path) => `${path}: ${before.values.get(path)} became ${values.get(path)}`);
    }
    expectNone("OVN is untouched before the resume", changesSince(await readNorthbound(sandbox, labels), []));
    await stopNeutron(sandbox);
    const { stdout: plan } = await sandbox.rackwire("ovn", "plan", "--limit", "1000");
    console.log(`${plan.slice(plan.lastIndexOf("A sync would")).trim()} See ${sandbox.path("plan.txt")}.`);
    sandbox.write("plan.txt", plan);
    const resumed = await sandbox.rackwire("resume", "--yes");
    expectNone("it resumes", resumed.status === 0 ? [] : [resumed.stderr]);
    await untilInStep(sandbox);
    const after = await readNorthbound(sandbox, labels);
    const ports = before.uuids.filter((each) => each.startsWith("Logical_Switch_Port")).length;
    expectNone(
      `all ${before.uuids.length} rows keep their UUIDs, ${ports} of them switch ports, and none is added`,
      [
        ...before.uuids.filter((each) => !after.uuids.includes(each)).map((each) => `gone: ${each}`),
        ...after.uuids.filter((each) => !before.uuids.includes(each)).map((each) => `new: ${each}`),
      ],
    );
    expectNone(`their ${before.values.size} values stay, but for the documented`, changesSince(after, ROWS));

    current.server = rackwire;
    await STAGES.changed(site);
    await site.remove("guest");
    await STAGES["partly deleted"](site);
    await clear(rackwire);
    await untilInStep(sandbox);
    const { uuids } = await readNorthbound(sandbox, labels);
    const left = uuids.filter((each) => !/^(NB_Global|Port_Group|ACL) /.test(each));
    expectNone("all that was imported can be changed and deleted, and its rows go", left);
    return passed;
  },
} satisfies Check;
