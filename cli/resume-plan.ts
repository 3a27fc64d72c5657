/** What a resume would do, as the control plane tells it and as `rackwire resume` prints it. */
import type * as v from "valibot";
import { table } from "../agent-bridge/text-table.ts";
import { EPOCH_PATH, shownPlan, shownPower } from "../src/epoch/plan-schema.ts";
import type { Client } from "./client.ts";
import { counted, oneLine } from "./terminal.ts";

const MOST_NAMED = 10;

type Machine = v.InferOutput<typeof shownPower>["machines"][number];

const nameOf = ({ name, uuid }: Pick<Machine, "name" | "uuid">) => name ?? uuid;

function unreadLines(machines: Machine[]): string[] {
  const problems = new Set(machines.flatMap(({ problem }) => problem ?? []));
  return [...problems].map((problem) => {
    const names = machines.filter((each) => each.problem === problem).map(nameOf);
    const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
    return `The power of ${names.slice(0, MOST_NAMED).join(", ")}${more} could not be read. ${oneLine(problem)}`;
  });
}

export async function readPlan(client: Client) {
  const machines: Machine[] = [];
  for await (const page of client.pages(shownPower, `${EPOCH_PATH}/power`)) machines.push(...page.machines);
  // Last, since asking every BMC can take minutes.
  const plan = await client.read(shownPlan, "GET", `${EPOCH_PATH}/plan`);
  return {
    ...plan,
    power: machines.filter(({ found }) => found !== null),
    unknown: [...plan.unknown, ...unreadLines(machines)],
  };
}

export type Plan = Awaited<ReturnType<typeof readPlan>>;

function ovnRows({ ovn }: Plan): string[][] {
  if (!ovn) return [];
  const unlisted = ovn.inserts + ovn.updates + ovn.deletes - ovn.differences.length;
  return [
    ...ovn.differences.map((row) => [`${row.action} ${row.table} ${row.key}`]),
    ...(unlisted > 0 ? [[`... and ${unlisted} more: see \`rackwire ovn plan\``]] : []),
  ];
}

const section = ([title, rows]: [string, string[][]]) =>
  rows.length === 0 ? [] : ["", `${title}:`, ...table(rows).map((line) => `  ${line}`)];

export function planLines(plan: Plan, abandoned: Plan["work"]): string[] {
  const { ovn } = plan;
  const workRow = (each: Plan["work"][number]) => [
    nameOf(each),
    each.provision_state,
    `${each.kind}, at ${each.step}, with ${counted(each.steps_left, "step")} to go`,
  ];
  const actions = Object.entries({
    "Interrupted work would go on": plan.work.map(workRow),
    "Interrupted work would be abandoned, and its node put in maintenance": abandoned.map(workRow),
    "Power would be switched": plan.power.map((each) => [
      nameOf(each),
      each.provision_state,
      `from ${each.found} to ${each.recorded}`,
    ]),
    "Guests would be started or stopped": plan.guests.map(({ name, action, host }) => [
      name,
      `${action} on ${host}`,
    ]),
    "Cluster jobs would run": plan.jobs.map(({ id, status, summary }) => [String(id), status, summary]),
    "Offline hosts would be given what they missed, once they are set online": plan.chores.map(
      ({ host, commands }) => [host, counted(commands, "command")],
    ),
    "DHCP would be served": plan.dhcp.map(({ bridge, addresses, discovery }) => [
      `bridge ${bridge}`,
      `${counted(addresses, "enrolled port")}${discovery ? ", and every unknown machine" : ""}`,
    ]),
    "Bridges would drop work that is no longer theirs": plan.fences.map(({ bridge, nodes }) => [
      `bridge ${bridge}`,
      counted(nodes, "node"),
    ]),
    [`OVN would get ${ovn?.inserts} inserts, ${ovn?.updates} updates and ${ovn?.deletes} deletes`]:
      ovnRows(plan),
    "Webhooks would catch up": plan.webhooks.map(({ name, entries }) => [
      name,
      `at most ${counted(entries, "event")}`,
    ]),
  }).flatMap(section);
  return [
    ...(actions.length > 0 ? actions : ["", "Nothing is known to be waiting."]),
    ...section(["Not known", plan.unknown.map((line) => [line])]),
  ];
}
