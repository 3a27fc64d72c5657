/**
 * Where the bare metal API meets the network service. The `noop` network interface means that something else wires
 * the machine: by its definition it takes any VIF, and holds none.
 */

import * as v from "valibot";
import { change } from "../../db/change.ts";
import { ApiError, invalid } from "../../errors.ts";
import { parseInput, readBody } from "../../http/body.ts";
import { type Call, empty, type GuardedRoute, json, type OpenCall } from "../../http/route.ts";
import { requireAttachable } from "../../network/interface.ts";
import { sleep } from "../../time.ts";
import { withoutQuery } from "../conventions/arguments.ts";
import { isLogicalName, mac, object, string, toUuid, uuid } from "../conventions/scalars.ts";
import { nodeRoute } from "../nodes/access.ts";
import type { ActionOutput } from "../nodes/actions.ts";
import { requireUnreserved } from "../nodes/draft.ts";
import { askNode } from "../nodes/object.ts";
import { nodeByUuid } from "../nodes/store.ts";
import { portgroupsOfNode } from "../portgroups/store.ts";
import { portsOfNode } from "../ports/store.ts";
import { nicsOf, vifsOf } from "./nics.ts";

const SINCE = { since: 28 };
const PORT_CHOICE_SINCE = 67;
/** Less than clients and proxies wait for an answer. */
const LONGEST_WAIT_MS = 45_000;

export const vifId = v.pipe(v.string(), v.check(isLogicalName, "expected a UUID or a name"));
const canonical = (id: string) => toUuid(id) ?? id;
export const choiceOfNic = v.object({ port_uuid: v.optional(uuid), portgroup_uuid: v.optional(uuid) });

/** Clients take the answer for the switch's. If that is too slow, the node's `last_error` has it later. */
async function answerWhenDone(
  { db }: Call,
  { node, result: isSwitching }: ActionOutput<"attach" | "detach">,
) {
  for (let waited = 0; isSwitching && waited < LONGEST_WAIT_MS; ) {
    const interval = Math.min(25 + waited / 4, 1000);
    await sleep(interval);
    waited += interval;
    const now = await db.get(nodeByUuid(node.uuid));
    if (now?.work?.id === node.work?.id) continue;
    if (now?.last_error) throw new ApiError(502, now.last_error);
    break;
  }
  return empty(204);
}

export const events = v.pipe(
  object,
  v.strictObject({
    events: v.pipe(
      v.array(
        v.strictObject({
          event: v.picklist(["network.bind_port", "network.unbind_port", "network.delete_port"]),
          port_id: uuid,
          mac_address: mac,
          status: string(255),
          device_id: v.nullish(uuid),
          "binding:host_id": v.nullish(uuid),
          "binding:vnic_type": v.nullish(string(255)),
        }),
      ),
      v.nonEmpty("expected at least one event"),
      v.maxLength(1000),
    ),
  }),
);

const routes: GuardedRoute[] = [
  nodeRoute("GET", "/vifs", "baremetal:node:vif:list", SINCE, async ({ db }, { node }) => {
    const nics = nicsOf(...(await db.read(portsOfNode(node.uuid), portgroupsOfNode(node.uuid))));
    return json({ vifs: vifsOf(nics).map((id) => ({ id })) });
  }),
  nodeRoute("POST", "/vifs", "baremetal:node:vif:attach", SINCE, async (call, found) => {
    const vif = await readBody(call.request, v.pipe(object, v.looseObject({ id: vifId })));
    if (call.version >= PORT_CHOICE_SINCE && "port_uuid" in vif && "portgroup_uuid" in vif) {
      throw invalid("Cannot specify both port_uuid and portgroup_uuid");
    }
    requireUnreserved(found);
    if (found.node.network_interface === "noop") return empty(204);
    const request = { ...parseInput(choiceOfNic, vif), id: canonical(vif.id) };
    await requireAttachable(call, call.caller, request.id);
    return answerWhenDone(call, await askNode(call, found.node.uuid, "attach", request));
  }),
  nodeRoute("DELETE", "/vifs/:vif", "baremetal:node:vif:detach", SINCE, async (call, found) => {
    const id = canonical(parseInput(vifId, call.param("vif"), "vif_id"));
    return answerWhenDone(call, await askNode(call, found.node.uuid, "detach", id));
  }),
  {
    method: "POST",
    path: "/v1/events",
    since: 54,
    policy: "baremetal:events:post",
    async handle(call) {
      const posted = (await readBody(call.request, events)).events;
      const entries = posted.map((payload) => ({
        type: `rackwire.external.${payload.event}`,
        resourceId: payload.port_id,
        payload,
      }));
      await change(call, async () => ({ writes: [], entries, result: undefined }));
      return empty(204);
    },
  },
];

export const networkingRoutes = routes.map(withoutQuery);

/** Upstream takes this for a detachment that lacks its argument, not for a wrong method, and tempest tests for it. */
export async function refuseNamelessDetach({ request, url, version }: OpenCall): Promise<undefined> {
  if (
    request.method === "DELETE" &&
    version >= SINCE.since &&
    /\/v1\/nodes\/[^/]+\/vifs\/?$/.test(url.pathname)
  )
    throw invalid('Missing argument: "vif_id"');
}
