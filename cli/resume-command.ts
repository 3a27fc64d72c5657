import { Command } from "commander";
import { EPOCH_PATH, shownEpoch } from "../src/epoch/plan-schema.ts";
import { connect } from "./cloud.ts";
import { type Plan, planLines, readPlan } from "./resume-plan.ts";
import { isConfirmed, JSON_OPTION, type Output, plain, print } from "./terminal.ts";

const NOT_CONFIRMED = 2;
const QUESTION = '\nIs every other control plane for these stopped? Type "yes" to resume: ';

interface Options extends Output {
  yes?: boolean;
  dryRun?: boolean;
  abandon?: string[];
}

function workOf({ work }: Plan, node: string): Plan["work"][number] {
  const found = work.find(({ name, uuid }) => name === node || uuid === node.toLowerCase());
  if (!found) throw new Error(`no node ${node} has interrupted work to abandon`);
  return found;
}

async function run(env: NodeJS.ProcessEnv, options: Options): Promise<void> {
  const client = await connect(env);
  const epoch = await client.read(shownEpoch, "GET", EPOCH_PATH);
  if (!epoch.observing)
    return print(options, { resumed: false, epoch, plan: null }, [
      "Rackwire is acting already. There is nothing to resume.",
    ]);

  const whole = await readPlan(client);
  const abandoned = [...new Set(options.abandon?.map((node) => workOf(whole, node)))];
  const plan = { ...whole, work: whole.work.filter((each) => !abandoned.includes(each)), abandoned };
  const listing = plain([`Rackwire only observes, since ${epoch.cause}.`, ...planLines(plan, abandoned)]);
  const asks = !options.dryRun && !options.yes;
  if (!options.json) console.log(listing);
  // Whoever is asked must see what about.
  if (asks && process.stdin.isTTY && (options.json || !process.stdout.isTTY)) console.error(listing);

  if (options.dryRun || (asks && !(await isConfirmed(QUESTION)))) {
    print(options, { resumed: false, epoch, plan }, [
      "",
      "Nothing was resumed. Run this with --yes to go ahead.",
    ]);
    if (asks) process.exitCode = NOT_CONFIRMED;
    return;
  }
  const { ovn } = plan;
  const resumed = await client.read(shownEpoch, "POST", `${EPOCH_PATH}/resume`, {
    id: epoch.id,
    sequence: epoch.sequence,
    ...(ovn && { ovn: { database: ovn.database, updates: ovn.updates, deletes: ovn.deletes } }),
    abandon: abandoned.map(({ uuid }) => uuid),
  });
  print(options, { resumed: true, epoch: resumed, plan }, ["", "Resumed."]);
}

export const resumeCommand = (env: NodeJS.ProcessEnv): Command =>
  new Command("resume")
    .description("after a restore or an import: list what Rackwire would do, and then let it act")
    .option("--yes", "do not ask")
    .option("--dry-run", "only list")
    .option(
      "--abandon <node...>",
      "end these nodes' interrupted work where it stands, and put them in maintenance",
    )
    .option(...JSON_OPTION)
    .addHelpText(
      "after",
      "\nExit status: 0 resumed, listed with --dry-run or acting already, 2 not confirmed, 1 error.",
    )
    .action((options: Options) => run(env, options));
