/**
 * Where the bare metal API meets a network service. The only network interface is `noop`, which means that
 * something else wires the machines: by its definition it takes any VIF and any event, and holds none.
 */

import * as v from "valibot";
import { change } from "../../db/change.ts";
import { invalid } from "../../errors.ts";
import { parseInput, readBody } from "../../http/body.ts";
import { empty, type GuardedRoute, json } from "../../http/route.ts";
import { withoutQuery } from "../conventions/arguments.ts";
import { isLogicalName, mac, object, string, uuid } from "../conventions/scalars.ts";
import { nodeRoute } from "../nodes/access.ts";
import { requireUnreserved } from "../nodes/draft.ts";

const SINCE = { since: 28 };
const PORT_CHOICE_SINCE = 67;

const vifId = v.pipe(v.string(), v.check(isLogicalName, "expected a UUID or a name"));

const events = v.pipe(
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
  nodeRoute("GET", "/vifs", "baremetal:node:vif:list", SINCE, async () => json({ vifs: [] })),
  nodeRoute("POST", "/vifs", "baremetal:node:vif:attach", SINCE, async (call, found) => {
    const vif = await readBody(call.request, v.pipe(object, v.looseObject({ id: vifId })));
    if (call.version >= PORT_CHOICE_SINCE && "port_uuid" in vif && "portgroup_uuid" in vif) {
      throw invalid("Cannot specify both port_uuid and portgroup_uuid");
    }
    requireUnreserved(found);
    return empty(204);
  }),
  nodeRoute("DELETE", "/vifs/:vif", "baremetal:node:vif:detach", SINCE, async (call, found) => {
    parseInput(vifId, call.param("vif"), "vif_id");
    requireUnreserved(found);
    return empty(204);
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
