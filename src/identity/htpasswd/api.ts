/** A part of Rackwire's own API, so it answers whichever Keystone is in use. */

import * as v from "valibot";
import { change } from "../../db/change.ts";
import { readBody } from "../../http/body.ts";
import { ownErrorBody } from "../../http/own-errors.ts";
import { type Api, type Call, empty, json, type Route } from "../../http/route.ts";
import { inputOf } from "../../openapi/conversion.ts";
import { done, ok } from "../../openapi/operation.ts";
import * as s from "../../openapi/shapes.ts";
import { defineRules } from "../../policy/access.ts";
import { ROLES } from "./check.ts";
import { parseHtpasswd } from "./file.ts";
import { currentHtpasswdUsers, type HtpasswdUser, htpasswdUsers, replaceUsers } from "./store.ts";

const PATH = "/rackwire/v1/htpasswd";

const upload = v.strictObject({ content: v.string(), role: v.optional(v.picklist(ROLES), "admin") });

const view = (users: HtpasswdUser[]) => ({ users: users.map(({ name, role }) => ({ name, role })) });

const shown = () => s.object({ users: s.list(s.object({ name: s.text, role: s.among(ROLES) })) });

async function replace(call: Call, users: HtpasswdUser[]): Promise<void> {
  await change(call, async () => ({
    writes: replaceUsers(users),
    entries: [{ type: "rackwire.htpasswd.update", resourceId: "htpasswd", payload: view(users) }],
    result: undefined,
  }));
  currentHtpasswdUsers.forget();
}

const routes: Route[] = [
  {
    method: "GET",
    path: PATH,
    policy: "rackwire:htpasswd:get",
    describe: () => ok("List htpasswd users", shown()),
    handle: async (call) => json(view(await call.db.get(htpasswdUsers()))),
  },
  {
    method: "PUT",
    path: PATH,
    policy: "rackwire:htpasswd:update",
    describe: () => ok("Replace the htpasswd users", shown(), { body: inputOf(upload) }),
    async handle(call) {
      const { content, role } = await readBody(call.request, upload);
      const users = [...parseHtpasswd(content)].map(([name, hash]) => ({ name, hash, role }));
      await replace(call, users);
      return json(view(users));
    },
  },
  {
    method: "DELETE",
    path: PATH,
    policy: "rackwire:htpasswd:update",
    describe: () => done("Delete the htpasswd users"),
    async handle(call) {
      await replace(call, []);
      return empty(204);
    },
  },
];

export const htpasswdApi: Api = {
  roots: [PATH],
  routes,
  rules: defineRules([
    { rule: "role:reader and system_scope:all", names: ["rackwire:htpasswd:get"] },
    { rule: "role:admin and system_scope:all", names: ["rackwire:htpasswd:update"] },
  ]),
  errorBody: ownErrorBody,
};
