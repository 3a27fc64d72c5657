/** What a request did, from the change log, when its answer was not kept. */
import { type SQL, sql } from "drizzle-orm";
import { changeLog } from "../changelog/store.ts";
import { conflict } from "../errors.ts";
import { type Api, type Call, type GuardedRoute, json } from "../http/route.ts";
import { isJsonObject, parseJson } from "../json.ts";
import { creationEntries } from "../network/interface.ts";

/** Each takes a few queries to show. */
const MOST_SHOWN = 200;
const NEW_JOB = "cluster.job.queued";
/** Their answers hold a secret that is shown once, without which a client would be misled. */
const WITH_SECRET = /^(identity\.application_credential|rackwire\.(bridge|webhook))\./;

/** The type of entry that a route's work writes, where the route may write others first. */
const MARKS = new Map(creationEntries());

/** What a request may write on its way, such as a project's default group or the stock rules for one. */
const INCIDENTAL = sql`(type like 'identity.authenticate.%' or type in ('identity.bootstrap', 'cluster.config.create')
  or payload ->> '$.security_group.name' is 'default'
  or (type = 'default_security_group_rule.create.end' and payload ->> '$.default_security_group_rule.direction' is null))`;

function entriesOf({ method, path }: GuardedRoute, requestId: string): SQL {
  const mark = method === "POST" ? MARKS.get(path) : undefined;
  return sql`from ${changeLog} where request_id = ${requestId} and not ${INCIDENTAL}
    and ${mark ? sql`+type = ${mark}` : sql`true`}`;
}

export const hasCommitted = (route: GuardedRoute, requestId: string): SQL =>
  sql`exists (select 1 ${entriesOf(route, requestId)})`;

/** The route that shows one of what this one makes, asked for that id. */
async function show(api: Api, { path }: GuardedRoute, call: Call, id: string): Promise<unknown> {
  const route = api.routes.find(
    (each) => each.method === "GET" && each.path.replace(/\/:\w+$/, "") === path && each.path !== path,
  );
  if (!route || route.open) return undefined;
  if (!route.targeted) call.access.require(route.policy);
  const own = route.path.slice(path.length + 2);
  const url = new URL(`${call.url.pathname.replace(/\/$/, "")}/${id}`, call.url);
  const request = new Request(url, { headers: { Accept: "application/json" } });
  const param = (name: string) => (name === own ? id : call.param(name));
  return parseJson(await (await route.handle({ ...call, request, url, param })).text());
}

/** The key of a body that lists several things to make, as in `{"ports": [...]}`. */
function bulkKey(route: GuardedRoute, body: string): string | undefined {
  const parsed = MARKS.has(route.path) ? parseJson(body) : undefined;
  return isJsonObject(parsed) ? Object.keys(parsed).find((key) => Array.isArray(parsed[key])) : undefined;
}

/** What it made, as that is now. */
export async function answerFromLog(
  api: Api,
  route: GuardedRoute,
  call: Call,
  requestId: string,
  body: string,
): Promise<Response> {
  const [entries = []] = await call.db.batch([
    sql`select type, resource_id ${entriesOf(route, requestId)} order by sequence limit ${MOST_SHOWN + 1}`,
  ]);
  const ids = entries.map((entry) => String(entry.resource_id));
  const type = String(entries[0]?.type);
  if (type === NEW_JOB) return json(Number(ids[0]));
  if (type.startsWith("cluster.filter.")) return json(ids[0]);

  const lost = () =>
    conflict(
      `The request was carried out as ${requestId} (${type} of ${ids[0]}), but its answer is lost or not ready.`,
    );
  if (route.method !== "POST" || !/\.created?(\.end)?$/.test(type) || WITH_SECRET.test(type)) throw lost();
  const bulk = bulkKey(route, body);
  if (bulk && ids.length > MOST_SHOWN) throw lost();
  const shown: unknown[] = [];
  for (const id of bulk ? ids : ids.slice(0, 1)) {
    const view = await show(api, route, call, id).catch((error) =>
      error.status < 500 ? undefined : Promise.reject(error),
    );
    if (!isJsonObject(view)) throw lost();
    shown.push(bulk ? Object.values(view)[0] : view);
  }
  return json(bulk ? { [bulk]: shown } : shown[0], 201);
}
