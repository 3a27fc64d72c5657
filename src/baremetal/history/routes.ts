import { and, eq } from "drizzle-orm";
import { invalid, notFound } from "../../errors.ts";
import { type Call, json, type Route } from "../../http/route.ts";
import { pageQueries } from "../../resources/page.ts";
import { queryArguments } from "../conventions/arguments.ts";
import { answerPage, parseListing } from "../conventions/listing.ts";
import { toUuid } from "../conventions/scalars.ts";
import { links, select, show, timestamp } from "../conventions/view.ts";
import { nodeRoute } from "../nodes/access.ts";
import { type HistoryEvent, history } from "./store.ts";

const SINCE = { since: 78 };
const POLICY = "baremetal:node:history:get";
const BRIEF_LENGTH = 255;

function viewEvent(call: Call, row: HistoryEvent, whole: boolean) {
  const path = `nodes/${row.node_uuid}/history/${row.uuid}`;
  const { updated_at: _never, ...view } = show(
    row,
    select(history, call.version, whole ? "all" : "summary"),
    call.base,
    path,
  );
  const event =
    whole || row.event.length <= BRIEF_LENGTH ? row.event : `${row.event.slice(0, BRIEF_LENGTH - 4)}...`;
  return { ...view, event, created_at: timestamp(row.created_at), links: links(call.base, path).slice(0, 1) };
}

export const historyRoutes: Route[] = [
  nodeRoute("GET", "/history", POLICY, SINCE, async (call, { node }) => {
    if (call.url.searchParams.has("fields")) throw invalid("Unexpected arguments: fields");
    const listing = parseListing(history, call);
    const page = { ...listing.page, visible: eq(history.table.node_uuid, node.uuid), columns: undefined };
    return answerPage(call, listing, await call.db.read(...pageQueries(history, page)), {
      name: "history",
      noun: "Node history record",
      view: (row) => viewEvent(call, row, listing.whole),
    });
  }),
  nodeRoute("GET", "/history/:event", POLICY, SINCE, async (call, { node }) => {
    queryArguments(call, {});
    const { node_uuid, uuid } = history.table;
    const row = await call.db.get(
      history.one(and(eq(node_uuid, node.uuid), eq(uuid, toUuid(call.param("event")) ?? ""))),
    );
    if (!row) throw notFound(`Node history record ${call.param("event")} could not be found.`);
    return json(viewEvent(call, row, true));
  }),
];
