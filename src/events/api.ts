/** What happened, as a list, a stream and timelines. Every reader sees only what policy lets it see. */
import { invalid } from "../errors.ts";
import { parseInput } from "../http/body.ts";
import { ownErrorBody } from "../http/own-errors.ts";
import { wholeNumber } from "../http/query-schema.ts";
import { type Api, type Call, json, type Route } from "../http/route.ts";
import { defineRules } from "../policy/access.ts";
import { listEvents } from "./listing.ts";
import { listQuery, streamQuery } from "./query-schema.ts";
import { readerFor } from "./reader.ts";
import { EVENTS_RULE, streamEvents } from "./streaming.ts";
import { timeline } from "./timeline.ts";

const EVENTS = "/rackwire/v1/events";
const TIMELINE = "/rackwire/v1/timeline";

function queryOf({ url }: Call): Record<string, string> {
  const { type: _listed, ...single } = Object.fromEntries(url.searchParams);
  const repeated = Object.keys(single).find((name) => url.searchParams.getAll(name).length > 1);
  if (repeated) throw invalid(`The parameter ${repeated} may be given only once.`);
  return url.searchParams.has("type")
    ? { ...single, type: url.searchParams.getAll("type").join(",") }
    : single;
}

const readerOf = (call: Call) => readerFor(call, call.apis, call.caller.credentials);

const route = (path: string, handle: (call: Call) => Promise<Response>): Route => ({
  method: "GET",
  path,
  policy: EVENTS_RULE,
  handle,
});

export const eventsApi: Api = {
  roots: [],
  routes: [
    route(EVENTS, async (call) =>
      json(await listEvents(call, await readerOf(call), parseInput(listQuery, queryOf(call)))),
    ),
    route(`${EVENTS}/stream`, (call) => {
      const { after, ...filters } = parseInput(streamQuery, queryOf(call));
      // A client that reconnects sends the same URL again, so the header is the newer of the two.
      const resumed = call.request.headers.get("Last-Event-ID");
      return streamEvents(call, filters, resumed ? parseInput(wholeNumber, resumed, "Last-Event-ID") : after);
    }),
    ...(["node", "port", "instance"] as const).map((kind) =>
      route(`${TIMELINE}/${kind}s/:ident`, async (call) =>
        json(await timeline(call, await readerOf(call), kind, parseInput(listQuery, queryOf(call)))),
      ),
    ),
  ],
  rules: defineRules([{ rule: "role:reader or role:service", names: [EVENTS_RULE] }]),
  errorBody: ownErrorBody,
};
