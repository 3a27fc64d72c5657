import { buffer } from "node:stream/consumers";
import { Command, Option } from "commander";
import { decodeText } from "../../agent-bridge/config-file.ts";
import { hardwareTypes } from "../../src/baremetal/drivers/hardware-types.ts";
import type { Client } from "../client.ts";
import { connect } from "../cloud.ts";
import { readOperatorFile } from "../operator-file.ts";
import { counted, JSON_OPTION, type Output, plain, toJson } from "../terminal.ts";
import { createChassis, createNode, expectedOf, type Outcome, untried } from "./creating.ts";
import { readExisting } from "./existing.ts";
import { readInventory } from "./inventory.ts";
import { type Plan, planEnrolment } from "./plan.ts";
import { describePlace, Findings, lineOf } from "./written.ts";

interface Options extends Output {
  dryRun?: boolean;
  driver?: string;
}

const DRY_WORDS: Partial<Record<Outcome["result"], string>> = {
  enrolled: "would be enrolled",
  completed: "would be completed",
};

const wordFor = (result: Outcome["result"], { dryRun }: Options) => (dryRun && DRY_WORDS[result]) || result;

const describe = (outcome: Outcome, options: Options): string =>
  [
    `${outcome.name ?? outcome.uuid}: ${wordFor(outcome.result, options)}`,
    outcome.added.length > 0 && `, with ${outcome.added.join(", ")}`,
    outcome.result === "unfinished" &&
      outcome.missing.length > 0 &&
      `; it lacks ${outcome.missing.join(", ")}`,
    outcome.differences.length > 0 &&
      `; it differs from the file and is left so: ${outcome.differences.join(", ")}`,
    outcome.error && `. ${outcome.error}`,
  ]
    .filter(Boolean)
    .join("");

const isDone = ({ result }: Outcome) => ["enrolled", "completed", "unchanged"].includes(result);

/** Stops at the first failure. A signal lets the node in hand get its ports; a second one does not wait. */
async function carryOut(client: Client, plan: Plan, options: Options): Promise<Outcome[]> {
  let stopped = false;
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.once(signal, () => {
      stopped = true;
      console.error("Stopping after this node. If it is cut short, run the command again to complete it.");
    });
  if (!options.dryRun) for (const chassis of plan.chassis) await createChassis(client, chassis);
  const outcomes: Outcome[] = [];
  for (const node of plan.nodes) {
    const outcome: Outcome = options.dryRun
      ? expectedOf(node)
      : stopped
        ? untried(node)
        : await createNode(client, node);
    outcomes.push(outcome);
    stopped ||= !isDone(outcome);
    if (outcome.result === "not tried") continue;
    const line = plain([`[${outcomes.length}/${plan.nodes.length}] ${describe(outcome, options)}`]);
    (options.json ? console.error : console.log)(line);
  }
  return outcomes;
}

function summary(plan: Plan, outcomes: Outcome[], options: Options): string {
  const counts = [...new Set(outcomes.map(({ result }) => result))].map(
    (result) => `${outcomes.filter((each) => each.result === result).length} ${wordFor(result, options)}`,
  );
  return [
    `${counted(outcomes.length, "node")}${counts.length > 0 ? ": " : ""}${counts.join(", ")}.`,
    plan.chassis.length > 0 && `${plan.chassis.length} chassis ${options.dryRun ? "would be " : ""}created.`,
    options.dryRun && "Nothing was changed.",
    !outcomes.every(isDone) && "Run the same command again to go on.",
  ]
    .filter(Boolean)
    .join(" ");
}

async function enroll(env: NodeJS.ProcessEnv, file: string, options: Options): Promise<void> {
  const text = file === "-" ? decodeText(await buffer(process.stdin)) : readOperatorFile(file, (all) => all);
  const findings = new Findings();
  const inventory = readInventory(file, text, { driver: options.driver }, findings);
  const check = async () => {
    const client = await connect(env);
    return { client, plan: planEnrolment(inventory, await readExisting(client, inventory), findings) };
  };
  const checked = await check().catch((error: Error) => {
    if (findings.errors.length === 0) throw error;
    findings.note(`The file was not checked against the server: ${error.message}`);
  });

  const { notes } = findings;
  const errors = findings.errors.toSorted((one, other) => lineOf(one.place) - lineOf(other.place));
  const report = (nodes: Outcome[], chassis: number) =>
    toJson({
      dry_run: options.dryRun ?? false,
      errors: errors.map(({ place, message }) => ({ ...place, message })),
      notes,
      chassis_created: chassis,
      nodes,
    });
  if (!options.json && notes.length > 0) console.error(plain(notes.map((note) => `Note: ${note}`)));
  if (!checked || errors.length > 0) {
    process.exitCode = 1;
    const source = file === "-" ? "standard input" : file;
    const lines = errors.map(
      ({ place, message }) => `${source}: ${place ? `${describePlace(place)}: ` : ""}${message}`,
    );
    if (options.json) console.log(report([], 0));
    else console.error(plain([...lines, `${counted(errors.length, "error")}. Nothing was enrolled.`]));
    return;
  }
  const outcomes = await carryOut(checked.client, checked.plan, options);
  console.log(
    options.json ? report(outcomes, checked.plan.chassis.length) : summary(checked.plan, outcomes, options),
  );
  if (!outcomes.every(isDone)) process.exitCode = 1;
}

export const enrollCommand = (env: NodeJS.ProcessEnv): Command =>
  new Command("enroll")
    .description("enroll the machines of an inventory, after checking all of it")
    .argument(
      "<file>",
      "CSV, JSON or YAML, also Bifrost's or that of `openstack baremetal create`; - for standard input",
    )
    .option("--dry-run", "check the file and say what would happen, but change nothing")
    .addOption(new Option("--driver <driver>", "for nodes that name none").choices([...hardwareTypes.keys()]))
    .option(...JSON_OPTION)
    .action((file: string, options: Options) => enroll(env, file, options));
