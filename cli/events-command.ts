import { Command, InvalidArgumentError, Option } from "commander";
import { type Event, timelineSchema } from "../src/events/event-schema.ts";
import { listed, wholeNumber } from "./arguments.ts";
import { type Client, RequestFailed } from "./client.ts";
import { connect } from "./cloud.ts";
import {
  AGED_OUT,
  EVENTS,
  eventLine,
  follow,
  newestEvents,
  readList,
  type Source,
  timelineOf,
} from "./event-reading.ts";
import { type Output, plain, toJson } from "./terminal.ts";

const EXIT_AGED_OUT = 2;
const NEWEST = 20;
const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: 86_400 };

type Options = Output &
  Partial<
    Record<
      "node" | "port" | "guest" | "resource" | "request" | "actor" | "project" | "since" | "until",
      string
    >
  > & {
    type?: string[];
    after?: number;
    limit?: number;
    follow?: boolean;
  };

/** The server checks a date. One with no zone is in UTC. */
function time(text: string): string {
  const [, count, unit = ""] = /^(\d{1,5})([smhd])$/.exec(text) ?? [];
  if (count) return new Date(Date.now() - Number(count) * (SECONDS[unit] ?? 0) * 1000).toISOString();
  if (/^\d{4}-/.test(text)) return /T[\d:.]+$/.test(text) ? `${text}Z` : text;
  throw new InvalidArgumentError(
    "It must be a time such as 2026-01-31T12:00:00Z, or an age such as 90s, 15m, 2h or 7d.",
  );
}

const given = (values: Record<string, string | undefined>): Record<string, string> =>
  Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])),
  );

function sourceOf({ node, port, guest, type, resource, request, actor, project }: Options): Source {
  const [subject] = Object.entries(given({ nodes: node, ports: port, instances: guest }));
  return {
    path: subject ? timelineOf(...subject) : EVENTS,
    filters: given({
      type: type?.join(),
      resource_id: resource,
      request_id: request,
      actor,
      project_id: project,
    }),
  };
}

/** A name may change, or go with what it names, while it is followed. */
async function pinned(client: Client, source: Source): Promise<Source> {
  if (source.path === EVENTS) return source;
  const { subject } = await client.read(timelineSchema, "GET", `${source.path}?limit=1`);
  return { ...source, path: timelineOf(`${subject.kind}s`, subject.id) };
}

async function show(client: Client, options: Options): Promise<void> {
  const { after, since, until, limit } = options;
  const source = options.follow ? await pinned(client, sourceOf(options)) : sourceOf(options);
  let shown = 0;
  const take = (event: Event) => {
    // The stream takes no time, so one that lies ahead is applied here.
    if (since && Date.parse(event.time) < Date.parse(since)) return;
    shown++;
    console.log(options.json ? toJson(event, 0) : plain([eventLine(event)]));
  };
  let cursor: number;
  if (after === undefined && since === undefined) {
    const newest = await newestEvents(client, source, limit ?? NEWEST, given({ until }));
    newest.events.forEach(take);
    cursor = newest.cursor;
  } else {
    const query = given({ after: after?.toString(), since, until, order: "asc" });
    cursor = (await readList(client, source, query, limit ?? Number.POSITIVE_INFINITY, take)).last;
  }
  if (options.follow) await follow(client, source, cursor, take);
  if (shown === 0 && !options.json) console.error("There are no such events.");
}

export function eventsCommand(env: NodeJS.ProcessEnv): Command {
  return new Command("events")
    .description("show what has happened, oldest first, and go on as it happens")
    .addOption(new Option("-f, --follow", "wait for more, over restarts and with no gap").conflicts("until"))
    .option("--type <types>", "such as port.create.end or 'baremetal.node.*', with commas between", listed)
    .addOption(new Option("--node <name>", "a bare metal node's timeline").conflicts(["port", "guest"]))
    .addOption(new Option("--port <id>", "a network port's timeline").conflicts("guest"))
    .option("--guest <name>", "a guest's timeline")
    .option("--resource <id>", "of this resource alone")
    .option("--request <id>", "all that one request led to")
    .option("--actor <user>", "a user's name or id")
    .option("--project <id>", "of what this project owns")
    .option("--since <time>", "all from a time, or from an age such as 15m, 2h or 7d", time)
    .option("--until <time>", "only before a time or an age", time)
    .option("--after <id>", "all that follow this event", wholeNumber)
    .option(
      "-n, --limit <count>",
      `the newest so many (default: ${NEWEST}), or the first with --since or --after`,
      wholeNumber,
    )
    .option("--json", "print each event as a line of JSON")
    .addHelpText("after", "\nExit status: 0 done, 1 error, 2 the cursor has aged out, so events were missed.")
    .action(async (options: Options) => {
      if (options.follow && options.limit !== undefined && (options.after ?? options.since) !== undefined)
        throw new Error("--limit would leave a gap between --after or --since and --follow.");
      // The reader has had enough, as `head` does.
      process.stdout.on("error", (error: NodeJS.ErrnoException) => {
        if (error.code !== "EPIPE") console.error(`rackwire: cannot write: ${error.message}`);
        process.exit(error.code === "EPIPE" ? 0 : 1);
      });
      await show(await connect(env), options).catch((error: unknown) => {
        if (!(error instanceof RequestFailed && error.status === AGED_OUT)) throw error;
        console.error(plain([`rackwire: ${error.message}`]));
        process.exitCode = EXIT_AGED_OUT;
      });
    });
}
