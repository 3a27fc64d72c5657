/** The parts of `rackwire status`. Each reads its own facts, and says which of them need attention. */
import * as v from "valibot";
import { EPOCH_PATH, shownEpoch } from "../src/epoch/plan-schema.ts";
import { absenceOf, readBridges } from "./bridge-command.ts";
import { type Client, ifForbidden } from "./client.ts";
import { queryAnswer } from "./import/ganeti-rapi.ts";
import { handleOf, type NodeSummary, nodeSummary, problemOf } from "./node-condition.ts";
import { OVN, ovnStatus } from "./ovn-command.ts";
import { counted, since } from "./terminal.ts";
import { readWebhooks } from "./webhook-command.ts";

export interface Concern {
  /** The name or id of what it is about. */
  subject: string | null;
  message: string;
  /** The command that tells more. */
  command: string | null;
}

export interface Section {
  facts: object;
  line: string;
  concerns: Concern[];
}

const LONG_LAG_SECONDS = 60;

const concern = (subject: string | null, message: string, command: string | null = null): Concern => ({
  subject,
  message,
  command,
});

/** The most common first. */
function tally(values: string[]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return Object.fromEntries([...counts].sort(([, one], [, other]) => other - one));
}

const spelled = (counts: Record<string, number>) =>
  Object.entries(counts)
    .map(([name, count]) => `${count} ${name}`)
    .join(", ") || "none";

function byState(states: string[], concerns: Concern[]): Section {
  const counts = tally(states);
  return { facts: { total: states.length, states: counts }, line: spelled(counts), concerns };
}

async function epoch(client: Client): Promise<Section> {
  const facts = await client.read(shownEpoch, "GET", EPOCH_PATH);
  const message = `Rackwire only observes, since ${facts.cause}. It acts on no machine, guest or network.`;
  return facts.observing
    ? { facts, line: "observing only", concerns: [concern(null, message, "rackwire resume")] }
    : { facts, line: "in control", concerns: [] };
}

async function bridges(client: Client): Promise<Section> {
  const all = await readBridges(client);
  return byState(
    all.map(({ connected }) => (connected ? "connected" : "away")),
    all
      .filter(({ connected }) => !connected)
      .map((each) => concern(each.name, `Bridge ${each.name} ${absenceOf(each)}.`)),
  );
}

async function nodes(client: Client): Promise<Section> {
  const page = v.object({ nodes: v.array(nodeSummary), next: v.optional(v.string()) });
  const all: NodeSummary[] = [];
  for await (const each of client.pages(
    page,
    `/v1/nodes?include_children=true&limit=1000&fields=${Object.keys(nodeSummary.entries)}`,
  ))
    all.push(...each.nodes);
  const why = (node: NodeSummary) => `rackwire why ${handleOf(node)}`;
  const unserved = all.filter(({ conductor }) => conductor === null);
  const concerns = [
    ...unserved
      .slice(0, 1)
      .map((node) =>
        concern(null, `No connected bridge serves ${counted(unserved.length, "node")}.`, why(node)),
      ),
    ...all.flatMap((node) => {
      const problem = problemOf(node);
      return problem
        ? concern(node.name ?? node.uuid, `Node ${node.name ?? node.uuid} ${problem}`, why(node))
        : [];
    }),
  ];
  const { facts, line } = byState(
    all.map((node) => node.provision_state),
    concerns,
  );
  const maintenance = all.filter((node) => node.maintenance).length;
  return {
    facts: { ...facts, maintenance },
    line: maintenance ? `${line}; ${maintenance} in maintenance` : line,
    concerns,
  };
}

async function ovn(client: Client): Promise<Section> {
  const { state, problem, lag, warnings, bridge } = await client.read(ovnStatus, "GET", OVN);
  const facts = { state, bridge, lag };
  if (state === "detached") return { facts, line: "none is attached", concerns: [] };
  const agent = v.object({ agent_type: v.string(), host: v.string() });
  const dead = await client
    .read(v.object({ agents: v.array(agent) }), "GET", "/v2.0/agents?alive=false")
    .catch(ifForbidden);
  const behind =
    lag && lag.entries > 0
      ? `${counted(lag.entries, "change")} and ${Math.round(lag.seconds)} s behind`
      : "in step";
  const messages = [
    ...(state === "writing"
      ? []
      : [`OVN is not being written: its state is ${state}. ${problem ?? ""}`.trim()]),
    ...(lag && lag.seconds > LONG_LAG_SECONDS ? [`OVN is ${behind}.`] : []),
    ...warnings.map((warning) => `OVN: ${warning}`),
  ];
  return {
    facts,
    line: state === "writing" ? `${behind}, through bridge ${bridge}` : state,
    concerns: [
      ...messages.map((message) => concern(null, message, "rackwire ovn status")),
      ...(dead?.agents ?? []).map(({ agent_type, host }) =>
        concern(host, `The ${agent_type} on ${host} is down.`),
      ),
    ],
  };
}

/** Ganeti gives each value with a status. */
const Status = { noData: 2, offline: 4 };
const query = async (client: Client, resource: string, fields: string) =>
  (await client.read(queryAnswer, "GET", `/2/query/${resource}?fields=${fields}`)).data;

async function hosts(client: Client): Promise<Section> {
  const all = (await query(client, "node", "name,drained,bootid")).map(([name, drained, live]) => ({
    name: String(name?.[1]),
    state:
      live?.[0] === Status.offline
        ? "offline"
        : live?.[0] === Status.noData
          ? "unreachable"
          : drained?.[1]
            ? "drained"
            : "online",
  }));
  return byState(
    all.map(({ state }) => state),
    all.flatMap(({ name, state }) =>
      state === "unreachable" ? concern(name, `Host ${name} does not report. Check its bridge.`) : [],
    ),
  );
}

async function guests(client: Client): Promise<Section> {
  const all = (await query(client, "instance", "name,status")).map((row) =>
    row.map(([, value]) => String(value)),
  );
  return byState(
    all.map(([, status = ""]) => status),
    all.flatMap(([name = "", status]) =>
      status?.startsWith("ERROR")
        ? concern(name, `Guest ${name} has the status ${status}.`, `rackwire events --guest ${name}`)
        : [],
    ),
  );
}

/** A job that failed was answered to whoever sent it, so it is counted but is no concern. */
async function jobs(client: Client): Promise<Section> {
  const statuses = (await query(client, "job", "status")).map(([status]) => String(status?.[1]));
  const section = byState(statuses, []);
  return { ...section, line: `${section.line} (unfinished, or of the last 6 hours)` };
}

async function webhooks(client: Client): Promise<Section> {
  const all = await readWebhooks(client);
  return byState(
    all.map(({ state }) => state),
    all.flatMap(({ id, name, state, failing_since, last_error, disabled_reason, lag_seconds }) => {
      const problem =
        (disabled_reason && `was disabled: ${disabled_reason}`) ||
        (state === "failing" && failing_since && `has been failing ${since(failing_since)}: ${last_error}`) ||
        (state === "ok" && lag_seconds > LONG_LAG_SECONDS && `is ${lag_seconds} s behind.`);
      return problem ? concern(id, `Webhook ${name || id} ${problem}`, `rackwire webhook show ${id}`) : [];
    }),
  );
}

/** Causes come before their effects. */
export const SECTIONS: [name: string, title: string, read: (client: Client) => Promise<Section>][] = [
  ["epoch", "Mode", epoch],
  ["bridges", "Bridges", bridges],
  ["nodes", "Nodes", nodes],
  ["ovn", "OVN", ovn],
  ["hosts", "Hosts", hosts],
  ["guests", "Guests", guests],
  ["jobs", "Jobs", jobs],
  ["webhooks", "Webhooks", webhooks],
];
