/** Holds the numbers of `docs/limits.md` to the source, which is read as text so that no constant need be exported. */
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { overloadSettings } from "../../../src/overload/settings-schema.ts";

const ROWS = readFileSync("docs/limits.md", "utf8").split("\n");

/** The start of a row, a file, and the constants there that the row states. */
const STATED = `
  Calls of bridges | src/overload/admission.ts MOST_BRIDGE_CALLS
  Bodies being | src/overload/admission.ts SMALL_BODY_BYTES BODY_ROOM_BYTES
  Lists being | src/overload/admission.ts MOST_LISTS
  Lists being | src/overload/room.ts LONGEST_WAIT_MS
  Event streams | src/events/streaming.ts MOST_STREAMS
  Senders whose | src/overload/allowances.ts MOST_SENDERS
  A URL | src/limits.ts urlBytes
  A body, | src/http/body.ts DEFAULT_MAX_BYTES
  A provision request | src/baremetal/provision/routes.ts MAX_PROVISION_BYTES
  A network request | src/network/dispatch.ts MAX_BODY_BYTES
  An identity request | src/identity/conventions/input.ts MAX_BODY_BYTES
  A heartbeat | src/baremetal/ramdisk/routes.ts MAX_HEARTBEAT_BYTES
  An inspection report | src/bridges/protocol/inspection.ts MAX_INSPECTION_BYTES MAX_INTERFACES
  A body's values | src/http/body.ts MAX_VALUES
  A body's depth | src/http/body.ts MAX_DEPTH
  One stored object | src/limits.ts rowBytes
  A bulk create | src/network/conventions/input.ts MOST_IN_BULK
  Instances in one | src/cluster/instances/multi-alloc.ts MOST_INSTANCES
  Steps in one | src/baremetal/provision/chosen-steps.ts MOST_STEPS MOST_BYTES
  A page of a bare | src/baremetal/conventions/listing.ts MAX_LIMIT
  A page of an identity | src/identity/conventions/listing.ts MAX_PAGE
  A cluster query or | src/cluster/query/filter.ts MOST_TERMS MOST_STEPS
  A cluster query's | src/cluster/query/routes.ts MOST_FIELDS
  A regular expression | src/regex.ts MAX_LENGTH
  Types in | src/events/query-schema.ts MOST_TYPES
  Policy overrides | src/policy/routes.ts MOST_RULES
  Policy overrides | src/policy/extent.ts MOST_PARTS MOST_LEVELS MOST_SQL_TERMS
  An inventory file | cli/enroll/document.ts MOST_VALUES MOST_DEPTH
  Requests that wait | src/overload/backlog.ts MOST_WAITING MOST_WAITING_CHARACTERS
  Unfinished jobs | src/cluster/jobs/queue.ts MOST_UNFINISHED
  A node's history | src/baremetal/history/store.ts MOST_EVENTS
  Commands that wait | src/overload/backlog.ts MOST_WAITING MOST_WAITING_CHARACTERS
  Frames that it has | durable/outflow.ts MOST_UNREAD
  Consoles | durable/streams.ts MOST_STREAMS
  A console's input | src/bridges/protocol/streams.ts STREAM_BACKLOG_BYTES
  Silence | src/bridges/protocol/tunnel.ts SILENCE_LIMIT_MS
  Running commands | agent-bridge/dispatcher.ts MOST_RUNNING MOST_OVERDUE_OF_NODE
  Frames that the control | agent-bridge/tunnel.ts MAX_UNSENT_BYTES
  Undelivered reports | agent-bridge/reporter.ts MAX_PENDING_REPORTS
  Ramdisks' calls | agent-bridge/netboot/relay.ts MOST_CALLS MOST_HELD_BYTES
  A console's unread | src/bridges/protocol/streams.ts STREAM_WINDOW_BYTES
  Outcomes in | agent-bridge/journal.ts maxEntries
  A command's result | agent-bridge/dispatcher.ts MAX_RESULT_BYTES MAX_QUERY_RESULT_BYTES`;

const UNITS = { KiB: 2 ** 10, MiB: 2 ** 20, s: 1000 };

function numbersIn(start) {
  const row = ROWS.find((each) => each.startsWith(`| ${start}`)) ?? "";
  return [...row.matchAll(/(\d[\d,]*)(?: (KiB|MiB|s)\b)?/g)].map(
    ([, digits, unit]) => Number(digits.replaceAll(",", "")) * (UNITS[unit] ?? 1),
  );
}

function constantIn(file, name) {
  const product =
    new RegExp(`\\b${name}(?: =|:) ([\\d_ *]+)[;,]`).exec(readFileSync(file, "utf8"))?.[1] ?? "NaN";
  const factors = product
    .replaceAll("_", "")
    .split(" * ")
    .map((factor) => factor.split(" ** "));
  return factors.reduce((value, [base, power = 1]) => value * base ** power, 1);
}

test("the page of limits states the numbers that the code has", () => {
  for (const line of STATED.trim().split("\n")) {
    const [start, source] = line.trim().split(" | ");
    const [file, ...names] = source.split(" ");
    for (const name of names) expect(numbersIn(start), `${start}: ${name}`).toContain(constantIn(file, name));
  }
  for (const [name, schema] of Object.entries(overloadSettings))
    expect(numbersIn(`\`${name}\``)[0], name).toBe(schema.default);
});
