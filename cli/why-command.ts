import { writeFile } from "node:fs/promises";
import { Command } from "commander";
import * as v from "valibot";
import { table } from "../agent-bridge/text-table.ts";
import type { Event } from "../src/events/event-schema.ts";
import { readBridges } from "./bridge-command.ts";
import { type Client, ifForbidden } from "./client.ts";
import { connect } from "./cloud.ts";
import { eventLine, newestEvents, timelineOf } from "./event-reading.ts";
import { handleOf } from "./node-condition.ts";
import { type Explanation, explain, nodeDetail } from "./node-explanation.ts";
import { facts, JSON_OPTION, moment, type Output, oneLine, plain, print, since } from "./terminal.ts";

const EXIT_CODES = { ok: 0, attention: 2, busy: 3 };
const EVENTS_READ = 200;
const EVENTS_SHOWN = 8;

const logList = v.object({ ramdisk_logs: v.array(v.object({ name: v.string() })) });

/** Routine steps would crowd out the rest, so only the newest is kept, and the one before each failure. */
const telling = (events: Event[]): Event[] =>
  events
    .filter(({ type }, at) => {
      const following = events.slice(at + 1).find((each) => each.type.startsWith("rackwire.node.step."));
      return type !== "rackwire.node.step.end" || following?.type !== type;
    })
    .slice(-EVENTS_SHOWN);

function bridgeLine({ name, connected, disconnected_at }: Explanation["bridge"]): string {
  if (name === null) return "none that serves this node is connected";
  if (connected === null) return name;
  return `${name}, ${connected ? "connected" : `away${disconnected_at ? ` ${since(disconnected_at)}` : ""}`}`;
}

function readable(told: Explanation, events: Event[], logs: string[] | null): string[] {
  const { activity, failure, maintenance, bridge, next } = told;
  const block = (title: string, lines: string[]) =>
    lines.length > 0 ? ["", title, ...lines.map((line) => `  ${line}`)] : [];
  const headline = { ok: "is at rest", busy: "is at work", attention: "needs attention" }[told.verdict];
  return [
    `Node ${told.name ?? told.uuid} ${headline}.`,
    "",
    ...facts({
      State: `${told.provision_state}, ${since(told.since)}`,
      "Working to": activity?.goal,
      Step: activity?.step,
      "No progress": activity?.since && since(activity.since),
      "Waiting for":
        activity && bridge.connected === false ? "its bridge to come back" : activity?.waiting_for,
      "Last boot stage": activity?.boot_stage,
      "Failed step": failure?.step,
      Cause: failure && oneLine(failure.cause ?? "none is recorded, or it is not yours to see"),
      "Failed at": failure?.time && `${moment(failure.time)}, in the request ${failure.request_id}`,
      Maintenance:
        maintenance &&
        oneLine([maintenance.fault, maintenance.reason].filter(Boolean).join(": ") || "with no reason given"),
      Power: told.power_state ?? "unknown",
      Health: told.health,
      Bridge: bridgeLine(bridge),
      "Ramdisk logs": logs,
    }),
    ...block("Last events:", events.map(eventLine)),
    ...block("Next:", table(next.map(({ command, reason }) => [command, `# ${reason}`]))),
  ];
}

async function saveLogs(client: Client, path: string, logs: string[] | null, file: string): Promise<void> {
  if (!logs?.[0])
    throw new Error(logs ? "the node has no ramdisk logs" : "only a system admin may read ramdisk logs");
  const archive = await (await client.open(`${path}/${encodeURIComponent(logs[0])}`)).arrayBuffer();
  // They hold the agent's token, and may quote a config drive.
  await writeFile(file, new Uint8Array(archive), { mode: 0o600, flag: "wx" });
  console.error(plain([`Saved ${logs[0]} as ${file}.`]));
}

export function whyCommand(env: NodeJS.ProcessEnv): Command {
  return new Command("why")
    .description("explain what a bare metal node is doing, or why it has failed, and what to try next")
    .argument("<node>", "its name or UUID")
    .option("--save-logs <file>", "write its newest ramdisk logs to this new file, a .tar.gz")
    .option(...JSON_OPTION)
    .addHelpText("after", "\nExit status: 0 at rest, 1 error, 2 needs attention, 3 at work.")
    .action(async (ident: string, options: Output & { saveLogs?: string }) => {
      if (/^\.{0,2}$/.test(ident)) throw new Error("give a node's name or UUID");
      const client = await connect(env);
      const node = await client.read(nodeDetail, "GET", `/v1/nodes/${encodeURIComponent(ident)}`);
      const logsPath = `/rackwire/v1/nodes/${node.uuid}/ramdisk-logs`;
      const [timeline, bridges, kept] = await Promise.all([
        newestEvents(client, { path: timelineOf("nodes", node.uuid), filters: {} }, EVENTS_READ).catch(
          ifForbidden,
        ),
        readBridges(client).catch(ifForbidden),
        client.read(logList, "GET", logsPath).catch(ifForbidden),
      ]);
      const logs = kept ? kept.ramdisk_logs.map(({ name }) => name) : null;
      const told = explain(node, timeline?.events ?? [], bridges);
      if (options.saveLogs !== undefined) await saveLogs(client, logsPath, logs, options.saveLogs);
      else if (told.failure && logs?.length) {
        const handle = handleOf(node);
        told.next.unshift({
          command: `rackwire why ${handle} --save-logs ${handle}-logs.tar.gz`,
          reason: "fetches what the agent logged",
        });
      }
      const events = telling(timeline?.events ?? []);
      print(options, { ...told, events, ramdisk_logs: logs }, readable(told, events, logs));
      process.exitCode = EXIT_CODES[told.verdict];
    });
}
