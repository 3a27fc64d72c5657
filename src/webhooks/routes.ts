import { and, eq } from "drizzle-orm";
import { parseInput, readBody, readJson } from "../http/body.ts";
import { type Call, empty, type GuardedRoute, json, type Method } from "../http/route.ts";
import { isJsonObject } from "../json.ts";
import type { Operation } from "../openapi/operation.ts";
import { sendTest } from "./attempts.ts";
import { amendment, creation, deliveriesQuery, listQuery, rotation } from "./input-schema.ts";
import { createWebhook, deleteWebhook, noSuchWebhook, rotateSecret, updateWebhook } from "./managing.ts";
import { described } from "./operations.ts";
import { deliveriesOf } from "./progress-store.ts";
import { webhookTable } from "./store.ts";
import { deliveryView, webhookViews } from "./view.ts";
import { type Webhook, webhookById } from "./webhook-store.ts";

const PATH = "/rackwire/v1/webhooks";
const GET = "rackwire:webhook:get";
const CREATE = "rackwire:webhook:create";

const queryOf = ({ url }: Call) => Object.fromEntries(url.searchParams);

async function show({ db }: Call, uuid: string, status = 200, secret?: string): Promise<Response> {
  const [view] = await webhookViews(db, eq(webhookTable.uuid, uuid));
  if (!view) throw noSuchWebhook(uuid);
  return json({ ...view, secret }, status, secret ? { "Cache-Control": "no-store" } : {});
}

async function list(call: Call): Promise<Response> {
  call.access.require(GET, { project_id: call.caller.projectId ?? undefined });
  const { project_id } = parseInput(listQuery, queryOf(call));
  const wanted = and(
    call.access.where(GET, { project_id: webhookTable.project_id }),
    project_id === undefined ? undefined : eq(webhookTable.project_id, project_id),
  );
  return json({ webhooks: await webhookViews(call.db, wanted) });
}

async function create(call: Call): Promise<Response> {
  const body = await readJson(call.request);
  const asked = isJsonObject(body) ? body.project_id : undefined;
  const project = typeof asked === "string" ? asked : call.caller.projectId;
  call.access.require(CREATE, { project_id: project ?? undefined });
  const { webhook, secret } = await createWebhook(call, project, parseInput(creation, body, "request body"));
  return show(call, webhook.uuid, 201, secret);
}

async function listDeliveries(call: Call, { uuid }: Webhook): Promise<Response> {
  const page = parseInput(deliveriesQuery, queryOf(call));
  const found = await call.db.get(deliveriesOf(uuid, { ...page, limit: page.limit + 1 }));
  const shown = found.slice(0, page.limit);
  const query = new URLSearchParams({ ...queryOf(call), before: String(shown.at(-1)?.id) });
  const next = found.length > page.limit ? `${call.base}${PATH}/${uuid}/deliveries?${query}` : null;
  return json({ deliveries: shown.map(deliveryView), next });
}

/** A webhook that the caller may not see does not exist. */
function memberRoute(
  method: Method,
  below: string,
  action: string,
  describe: () => Operation,
  handle: (call: Call, webhook: Webhook) => Promise<Response>,
): GuardedRoute {
  const policy = `rackwire:webhook:${action}`;
  return {
    method,
    path: `${PATH}/:webhook${below}`,
    policy,
    targeted: true,
    describe,
    async handle(call) {
      const webhook = await call.db.get(webhookById(call.param("webhook")));
      const target = { project_id: webhook?.project_id ?? undefined };
      if (!webhook || !call.access.allows(GET, target)) throw noSuchWebhook(call.param("webhook"));
      call.access.require(policy, target);
      return handle(call, webhook);
    },
  };
}

export const webhookRoutes: GuardedRoute[] = [
  { method: "GET", path: PATH, policy: GET, targeted: true, describe: described.list, handle: list },
  { method: "POST", path: PATH, policy: CREATE, targeted: true, describe: described.create, handle: create },
  memberRoute("GET", "", "get", described.show, (call, { uuid }) => show(call, uuid)),
  memberRoute("PATCH", "", "update", described.update, async (call, { uuid }) => {
    await updateWebhook(call, uuid, await readBody(call.request, amendment));
    return show(call, uuid);
  }),
  memberRoute("DELETE", "", "delete", described.remove, async (call, { uuid }) => {
    await deleteWebhook(call, uuid);
    return empty(204);
  }),
  memberRoute("PUT", "/secret", "rotate", described.rotate, async (call, { uuid }) => {
    const { overlap_seconds } = parseInput(rotation, (await readJson(call.request)) ?? {}, "request body");
    return show(call, uuid, 200, await rotateSecret(call, uuid, overlap_seconds));
  }),
  memberRoute("POST", "/test", "test", described.test, async (call, webhook) =>
    json(deliveryView(await sendTest(call, webhook))),
  ),
  memberRoute("GET", "/deliveries", "get", described.deliveries, listDeliveries),
];
