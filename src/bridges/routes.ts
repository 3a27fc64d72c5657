/** How an operator manages bridges and their credentials. */
import * as v from "valibot";
import { conductorGroup, wakeNodesOf } from "../baremetal/interface.ts";
import { readBody } from "../http/body.ts";
import { empty, json, type Route } from "../http/route.ts";
import { isoTime } from "../time.ts";
import { createBridge, type Issued, requireBridge, revokeBridge, rotateToken } from "./credentials.ts";
import { type Bridge, bridges } from "./store.ts";

const PATH = "/rackwire/v1/bridges";

export const creation = v.strictObject({
  name: v.pipe(
    v.string(),
    v.regex(/^[a-z0-9][\w.-]{0,254}$/i, "expected letters, digits, dots, dashes and underscores"),
  ),
  conductor_group: v.optional(conductorGroup, ""),
});

function view({ name, conductor_group, connected, software, hardware_types, ...bridge }: Bridge) {
  return {
    name,
    conductor_group,
    connected,
    disconnected_at: isoTime(bridge.disconnected_at),
    software,
    hardware_types,
    created_at: isoTime(bridge.created_at),
  };
}

const withToken = ({ bridge, token }: Issued, status: number) =>
  json({ ...view(bridge), token }, status, { "Cache-Control": "no-store" });

export const bridgeRoutes: Route[] = [
  {
    method: "GET",
    path: PATH,
    policy: "rackwire:bridge:get",
    handle: async (call) => json({ bridges: (await call.db.get(bridges.all())).map(view) }),
  },
  {
    method: "POST",
    path: PATH,
    policy: "rackwire:bridge:create",
    async handle(call) {
      const { name, conductor_group } = await readBody(call.request, creation);
      return withToken(await createBridge(call, name, conductor_group), 201);
    },
  },
  {
    method: "GET",
    path: `${PATH}/:name`,
    policy: "rackwire:bridge:get",
    handle: async (call) => json(view(await requireBridge(call, call.param("name")))),
  },
  {
    method: "PUT",
    path: `${PATH}/:name/token`,
    policy: "rackwire:bridge:rotate",
    handle: async (call) => withToken(await rotateToken(call, call.param("name")), 200),
  },
  {
    method: "DELETE",
    path: `${PATH}/:name`,
    policy: "rackwire:bridge:revoke",
    async handle(call) {
      const { uuid } = await revokeBridge(call, call.param("name"));
      await wakeNodesOf(call, uuid);
      return empty(204);
    },
  },
];
