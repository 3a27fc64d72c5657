/** Imports a filled Ironic, and compares what both then answer. */
import { isDeepStrictEqual } from "node:util";
import * as v from "valibot";
import { LabError } from "../../lab/lab-error.ts";
import ironic, { startIronic, startRackwire } from "../baremetal/differential.ts";
import type { Check } from "../check.ts";
import { at, type Server } from "../differential/server.ts";
import { RUN_IN_ROOT, type Sandbox, SOURCES_IN_ROOT } from "../sandbox.ts";
import { compare } from "./comparing.ts";
import { caller, fill, SECRETS } from "./filling.ts";
import { olderIronic } from "./older.ts";

const KINDS =
  `chassis deploy_template runbook inspection_rule node portgroup port volume_connector volume_target
  allocation history bios firmware inventory`.split(/\s+/);
const IMPORTED = /^(baremetal|rackwire\.(node|epoch))\./;
const OLDER_VERSIONS = [31, 82];

const printed = v.pipe(
  v.string(),
  v.parseJson(),
  v.object({
    counts: v.record(v.string(), v.record(v.string(), v.number())),
    items: v.array(v.looseObject({ id: v.string(), kind: v.string(), outcome: v.string() })),
    notes: v.array(v.string()),
  }),
);
type Report = v.InferOutput<typeof printed>;

async function runImport(sandbox: Sandbox, from: string, ...more: string[]): Promise<Report> {
  const options = ["--from", from, "--secrets", sandbox.path("secrets.yaml"), "--json", ...more];
  const { status, stdout, stderr } = await sandbox.rackwire("import", "ironic", ...options);
  if (status === 1) throw new LabError(stderr);
  sandbox.write("report.json", stdout);
  return v.parse(printed, stdout);
}

/** Of the kinds that an import writes. Commands sign in, and hosts report, all the time. */
async function newestEvent(rackwire: Server): Promise<unknown> {
  const { body } = await rackwire.send({ method: "GET", path: "/rackwire/v1/events", version: null });
  const events = [at(body, "events")].flat();
  return at(
    events.find((event) => IMPORTED.test(String(at(event, "type")))),
    "id",
  );
}

const skippedIn = ({ items }: Report) => items.filter(({ outcome }) => outcome === "skipped");
const total = ({ counts }: Report, outcome: string) =>
  Object.values(counts).reduce((sum, each) => sum + (each[outcome] ?? 0), 0);

export default {
  packages: ironic.packages,
  async run(sandbox) {
    const [upstream, rackwire] = await Promise.all([startIronic(sandbox), startRackwire(sandbox)]);
    await fill(upstream);
    const seed = `${SOURCES_IN_ROOT}/import-baremetal/seed.py`;
    await sandbox.run("seed", ["python3", seed, `${RUN_IN_ROOT}/ironic.conf`]);
    sandbox.write("secrets.yaml", SECRETS);
    let isWell = true;
    function expect(what: string, holds: boolean, detail: unknown = "") {
      console.log(holds ? `ok      ${what}` : `FAILED  ${what}\n${JSON.stringify(detail, null, 2)}`);
      isWell &&= holds;
    }
    async function expectSameAnswers(report: Report, older: number[] = []) {
      const absent = skippedIn(report).map(({ id }) => id);
      const { requests, differences } = await compare({ upstream, rackwire }, absent, older);
      sandbox.write("differences.txt", differences.join("\n"));
      expect(
        `${requests} GET requests give the same answers`,
        differences.length === 0,
        differences.slice(0, 20),
      );
    }

    const empty = await newestEvent(rackwire);
    for (const version of OLDER_VERSIONS) {
      const older = await runImport(sandbox, await olderIronic(upstream.url, version), "--dry-run");
      const lost = skippedIn(older).filter(({ kind, name }) => name !== "busy" && kind !== "inspection_rule");
      expect(`a dry run at version 1.${version} carries ${total(older, "created")}`, lost.length === 0, lost);
    }
    const foreseen = await runImport(sandbox, upstream.url, "--dry-run");
    expect("dry runs write nothing", (await newestEvent(rackwire)) === empty);
    const first = await runImport(sandbox, upstream.url);
    expect("the import does what its dry run said", isDeepStrictEqual(first, foreseen), { foreseen, first });
    const hasAll = KINDS.every((kind) => first.counts[kind]?.created);
    expect(`it carries ${total(first, "created")} objects, of every kind`, hasAll, first.counts);
    const skipped = skippedIn(first).map(({ kind }) => kind);
    expect("but for a sensitive rule and a busy node", `${skipped}` === "inspection_rule,node", first.items);
    await expectSameAnswers(first, [50]);

    const imported = await newestEvent(rackwire);
    const second = await runImport(sandbox, upstream.url);
    const isSame = total(second, "unchanged") === total(first, "created");
    expect("a second import changes nothing", isSame && (await newestEvent(rackwire)) === imported, second);

    const inIronic = caller(upstream);
    await inIronic("PUT", "nodes/free/states/power", { target: "power on" });
    await inIronic("POST", "allocations", { resource_class: "silver" });
    await inIronic("PUT", "nodes/free/states/provision", { target: "active" });
    // Changing a port touches its node, and a node that differs only in `updated_at` is left as it is.
    for (const path of ["ports/eth0", "nodes/deployed"])
      await inIronic("PATCH", path, [{ op: "add", path: "/extra/cable", value: 7 }]);
    const third = await runImport(sandbox, upstream.url);
    expect(
      "a later one follows the source",
      total(third, "updated") > 1 && total(third, "kept") === 0,
      third,
    );
    await expectSameAnswers(third);

    const resumed = await sandbox.rackwire("resume", "--yes");
    expect("Rackwire resumes", resumed.status === 0, resumed);
    const inRackwire = caller(rackwire);
    await inRackwire("PATCH", "nodes/deployed", [{ op: "add", path: "/protected", value: false }]);
    await inRackwire("PUT", "nodes/deployed/states/provision", { target: "deleted" });
    const node = await inRackwire("GET", "nodes/deployed");
    const isFree = at(node, "provision_state") === "available" && at(node, "allocation_uuid") === null;
    expect("an imported instance can be undeployed", isFree, node);
    return isWell;
  },
} satisfies Check;
