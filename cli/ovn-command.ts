import { Command } from "commander";
import * as v from "valibot";
import type { Client } from "./client.ts";
import { connect } from "./cloud.ts";
import { isConfirmed, JSON_OPTION, plain, print } from "./terminal.ts";

export const OVN = "/rackwire/v1/ovn";
/** An error is 1, as in every command. */
const Exit = { equal: 0, differs: 2, notSyncing: 3, detached: 4 };

const maybe = { text: v.nullable(v.string()), number: v.nullable(v.number()) };
const difference = v.looseObject({
  action: v.picklist(["insert", "update", "delete"]),
  table: v.string(),
  key: v.string(),
  columns: v.optional(v.record(v.string(), v.object({ found: v.string(), wanted: v.string() }))),
});
export const ovnStatus = v.looseObject({
  state: v.string(),
  problem: maybe.text,
  database: maybe.text,
  schema_version: maybe.text,
  bridge: maybe.text,
  lag: v.nullable(v.object({ entries: v.number(), seconds: v.number() })),
  pending_changes: maybe.number,
  pending_rows: maybe.number,
  warnings: v.array(v.string()),
  repairs: maybe.number,
  last_repairs: v.array(v.looseObject({ ...difference.entries, at: v.string() })),
  bridges: v.array(v.looseObject({ name: v.string(), state: v.string(), problem: maybe.text })),
});
const planSchema = v.looseObject({
  database: maybe.text,
  inserts: v.number(),
  updates: v.number(),
  deletes: v.number(),
  bookkeeping: v.optional(v.number()),
  differences: v.array(difference),
});
type Status = v.InferOutput<typeof ovnStatus>;
type Plan = v.InferOutput<typeof planSchema>;

interface Options {
  json?: boolean;
  yes?: boolean;
  limit?: string;
  bridge?: string;
}

function statusLines(status: Status): string[] {
  const { lag, bridges, last_repairs } = status;
  const facts = {
    State: status.state,
    Problem: status.problem,
    Bridge: status.bridge,
    Database: status.database,
    Schema: status.schema_version,
    Lag: lag && `${lag.entries} log entries, ${lag.seconds} s`,
    "Pending changes": status.pending_changes,
    "Pending rows": status.pending_rows,
    Repairs: status.repairs,
  };
  return [
    ...Object.entries(facts).flatMap(([name, value]) =>
      value === null ? [] : `${`${name}:`.padEnd(17)}${value}`,
    ),
    ...last_repairs.map(({ at, action, table, key }) => `  ${at}  ${action} ${table} ${key}`),
    ...status.warnings.map((warning) => `Warning: ${warning}`),
    ...bridges
      .filter(({ name }) => name !== status.bridge)
      .map(({ name, state, problem }) => `Bridge ${name} is ${state}.${problem ? ` ${problem}` : ""}`),
  ];
}

function exitFor({ state, pending_changes, pending_rows }: Status): number {
  if (state === "detached") return Exit.detached;
  if (state !== "writing") return Exit.notSyncing;
  return pending_changes || pending_rows ? Exit.differs : Exit.equal;
}

const sizeOf = ({ inserts, updates, deletes }: Plan) => inserts + updates + deletes;

function planLines(plan: Plan): string[] {
  const { inserts, updates, deletes, bookkeeping, differences } = plan;
  if (sizeOf(plan) === 0) return ["OVN equals the record. A sync would change nothing."];
  const unlisted = sizeOf(plan) - differences.length;
  return [
    ...differences.flatMap(({ action, table, key, columns = {} }) => [
      `${action} ${table} ${key}`,
      ...Object.entries(columns).map(([name, { found, wanted }]) => `    ${name}: ${found} -> ${wanted}`),
    ]),
    ...(unlisted > 0 ? [`... and ${unlisted} more. --limit lists up to 1000.`] : []),
    `A sync would insert ${inserts} rows, update ${updates} and delete ${deletes}.`,
    ...(bookkeeping
      ? [`${bookkeeping} of the updates, listed last, change only a revision number or a mark.`]
      : []),
  ];
}

function readPlan(client: Client, { limit, bridge }: Options): Promise<Plan> {
  const query = new URLSearchParams({ ...(limit && { limit }), ...(bridge && { bridge }) });
  return client.read(planSchema, "GET", `${OVN}/plan?${query}`);
}

async function accept(client: Client, options: Options, status: Status): Promise<number> {
  if (status.state !== "halted") throw new Error(`OVN is not stopped: its state is ${status.state}.`);
  const plan = await readPlan(client, options);
  // Standard output is kept for the outcome.
  console.error(plain([status.problem ?? "", ...planLines(plan)]));
  const accepted = options.yes === true || (await isConfirmed('Type "yes" to make these changes: '));
  const { database, updates, deletes } = plan;
  if (accepted) await client.request("POST", `${OVN}/accept`, { database, updates, deletes });
  const outcome = accepted
    ? "Accepted. The bridge begins within seconds; `rackwire ovn status` follows it."
    : "Nothing was accepted. Run this with --yes to go ahead.";
  print(options, { accepted, plan }, [outcome]);
  return accepted ? Exit.equal : Exit.differs;
}

export function ovnCommand(env: NodeJS.ProcessEnv): Command {
  const ovn = new Command("ovn").description("see whether OVN follows the record");
  const add = (name: string, description: string, exits: string, run?: typeof accept) =>
    ovn
      .command(name)
      .description(description)
      .option(...JSON_OPTION)
      .addHelpText("after", `\nExit status: ${exits}, 4 no OVN is attached, 1 error.`)
      .action(async (options: Options) => {
        const client = await connect(env);
        const status = await client.read(ovnStatus, "GET", OVN);
        if (run && status.state !== "detached") {
          process.exitCode = await run(client, options, status);
        } else {
          print(options, status, statusLines(status));
          process.exitCode = exitFor(status);
        }
      });
  const limit = ["--limit <rows>", "list this many rows (default: 100)"] as const;

  add("status", "show the state of the sync, its lag and its repairs", "0 in step, 2 behind, 3 not syncing");
  add("plan", "show what a sync would change now", "0 nothing, 2 something", async (client, options) => {
    const plan = await readPlan(client, options);
    print(options, plan, planLines(plan));
    return sizeOf(plan) === 0 ? Exit.equal : Exit.differs;
  })
    .option(...limit)
    .option("--bridge <name>", "ask this bridge, as for an OVN that is not the attached one");
  add("accept", "show the plan for a stopped OVN, and let it go ahead", "0 accepted, 2 not confirmed", accept)
    .option(...limit)
    .option("--yes", "do not ask");
  return ovn;
}
