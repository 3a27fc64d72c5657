/** Imports a filled Ganeti, adopts the QEMU that it started, and compares what both then answer. */
import { existsSync } from "node:fs";
import { stringify } from "smol-toml";
import * as v from "valibot";
import { Rapi } from "../../../cli/import/ganeti-rapi.ts";
import { basicCredentials, readCa } from "../../../cli/import/source.ts";
import { API_URL } from "../../lab/layout.ts";
import { until } from "../../lab/ovn/processes.ts";
import type { Check } from "../check.ts";
import { PASSWORD, writeUsers } from "../cluster/users.ts";
import { at, Server } from "../differential/server.ts";
import { ADMIN_PASSWORD, RUN_IN_ROOT, type Sandbox, SOURCES_IN_ROOT } from "../sandbox.ts";
import { compare } from "./comparing.ts";

const PORT = "15080";
const GANETI_URL = `https://127.0.0.1:${PORT}`;
const NOT_CARRIED = [
  "cluster hvparams.kvm.kvm_path",
  "screen hvparams.kvm_extra",
  "screen hvparams.vnc_bind_address",
];

const admin = new Server(API_URL, () => ({ Authorization: `Basic ${btoa(`admin:${ADMIN_PASSWORD}`)}` }));
const call = async (method: string, path: string, body?: unknown) =>
  (await admin.send({ method, path, body, version: null })).body;
const shown = async (instance: string) => at(await call("GET", `/2/instances/${instance}`), "status");

/** Hosts report their free space by themselves. */
async function lastChange() {
  const log = v.object({ events: v.array(v.object({ id: v.number(), type: v.string() })) });
  const { events } = v.parse(log, await call("GET", "/rackwire/v1/events?type=cluster.*,rackwire.epoch.*"));
  return events.find(({ type }) => type !== "cluster.node.report")?.id;
}

async function join(sandbox: Sandbox, number: number): Promise<void> {
  const name = `node${number}`;
  const hypervisor = {
    ...{ name, address: `192.0.2.${9 + number}`, hypervisors: ["fake", "kvm"], reserved_memory_mb: 0 },
    // No guest is started with it here.
    qemu: "/usr/bin/true",
    ganeti_run_dir: sandbox.path(`ganeti/${name}/var/run/ganeti`),
    file_storage_paths: [{ path: `${RUN_IN_ROOT}/ganeti/files`, kept_in: sandbox.path("ganeti/files") }],
  };
  const token = at(await call("POST", "/rackwire/v1/bridges", { name }), "token");
  const config = { url: API_URL, token, state_dir: sandbox.path(name), hardware_types: [], hypervisor };
  sandbox.startBridge(name, stringify(config));
  await until(`${name} has reported`, async () => at(await call("GET", `/2/nodes/${name}`), "mtotal"));
}

const report = v.object({
  counts: v.record(v.string(), v.record(v.string(), v.number())),
  items: v.array(
    v.object({
      name: v.nullish(v.string()),
      dropped: v.optional(v.array(v.object({ field: v.string() })), []),
    }),
  ),
});

export default {
  packages: ["ganeti", "iproute2", "openssh-server", "qemu-system-x86", "socat"],
  async run(sandbox) {
    const problems: string[] = [];
    const expect = (what: string, found: unknown, wanted: unknown) => {
      const [one, other] = [found, wanted].map((each) => JSON.stringify(each));
      if (one !== other) problems.push(`${what}: ${one}, and not ${other}`);
    };
    const fill = [
      `${SOURCES_IN_ROOT}/import-cluster/fill.sh`,
      `${RUN_IN_ROOT}/ganeti`,
      PORT,
      writeUsers(sandbox).inRoot,
    ];
    await Promise.all([
      sandbox.startRackwire(["--no-bridge"]).then(() => join(sandbox, 2)),
      sandbox.run("ganeti", ["unshare", "--uts", "bash", ...fill]),
    ]);
    const certificate = sandbox.path("ganeti/node1/var/lib/ganeti/rapi.pem");
    const ganeti = new Rapi(GANETI_URL, {
      ca: readCa(certificate),
      credentials: basicCredentials("reader", PASSWORD),
    });
    await until("Ganeti answers", () => ganeti.get("/2/info", v.unknown()));
    const pid = sandbox.read("ganeti/node1/var/run/ganeti/kvm-hypervisor/pid/guest").trim();

    sandbox.commandEnvironment = { RACKWIRE_SOURCE_USERNAME: "reader", RACKWIRE_SOURCE_PASSWORD: PASSWORD };
    async function importing(...more: string[]) {
      const source = ["--from", GANETI_URL, "--ca-file", certificate];
      const { stdout, stderr } = await sandbox.rackwire("import", "ganeti", ...source, "--json", ...more);
      if (!stdout) throw new Error(stderr);
      sandbox.write("report.json", stdout);
      const { counts, items } = v.parse(report, JSON.parse(stdout));
      const outcomes = Object.values(counts).flatMap((each) => Object.keys(each).filter((key) => each[key]));
      const dropped = items.flatMap(({ name, dropped }) => dropped.map(({ field }) => `${name} ${field}`));
      return { counts, outcomes: [...new Set(outcomes)], dropped };
    }

    const before = await lastChange();
    const dry = await importing("--dry-run");
    expect("The last change after a dry run", await lastChange(), before);
    const first = await importing();
    expect("The dry run's report", dry, first);
    expect("The first import", [first.outcomes, first.dropped], [["created"], NOT_CARRIED]);

    await Promise.all([join(sandbox, 1), join(sandbox, 3)]);
    await until("Ganeti's guest is adopted", async () => (await shown("guest")) === "running");
    const imported = await lastChange();
    expect("The second import", (await importing()).outcomes, ["unchanged"]);
    expect("The last change after it", await lastChange(), imported);

    expect("The status of resume", (await sandbox.rackwire("resume", "--yes")).status, 0);
    await until("the fake guest is started", async () => (await shown("web.example.com")) === "running");
    const rackwire = new Rapi(API_URL, { credentials: basicCredentials("admin", ADMIN_PASSWORD) });
    const compared = await compare(ganeti, rackwire);
    problems.push(...compared.problems);

    expect("Ganeti's QEMU runs on", existsSync(`/proc/${pid}/fd/0`), true);
    await call("PUT", "/2/instances/guest/shutdown", { timeout: 1 });
    await until("the guest is shut down", async () => (await shown("guest")) === "ADMIN_down");
    expect("It runs after a shutdown", existsSync(`/proc/${pid}/fd/0`), false);

    for (const problem of problems) console.log(problem);
    console.log(`${compared.asked} requests compared, ${problems.length} problems`);
    return problems.length === 0;
  },
} satisfies Check;
