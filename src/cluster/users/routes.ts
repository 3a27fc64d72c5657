/** A part of Rackwire's own API. */

import { sql } from "drizzle-orm";
import * as v from "valibot";
import { change } from "../../db/change.ts";
import { invalid } from "../../errors.ts";
import { readBody } from "../../http/body.ts";
import { type Call, json, type Route } from "../../http/route.ts";
import { inputOf } from "../../openapi/conversion.ts";
import { ok } from "../../openapi/operation.ts";
import * as s from "../../openapi/shapes.ts";
import { seal } from "../../secrets/sealing.ts";
import { type ListedUser, parseUsersFile } from "./file.ts";
import { ha1 } from "./identifying.ts";
import { currentRapiUsers, type RapiUser, rapiUsers, SEALED_LABEL } from "./store.ts";

const PATH = "/rackwire/v1/rapi-users";
const MOST_USERS = 1000;

const upload = v.strictObject({ content: v.string() });
const shown = () => s.object({ users: s.list(s.object({ name: s.text, options: s.texts })) });

const view = (users: RapiUser[]) => ({ users: users.map(({ name, options }) => ({ name, options })) });

async function stored({ env }: Call, { name, options, password }: ListedUser): Promise<RapiUser> {
  const hash = "ha1" in password ? password.ha1 : await ha1({ name, password: password.clear });
  return rapiUsers.build({ name, options, sealed: await seal(env, `${name}/${SEALED_LABEL}`, hash) });
}

export const rapiUserRoutes: Route[] = [
  {
    method: "GET",
    path: PATH,
    policy: "rackwire:rapi_users:get",
    describe: () => ok("List RAPI users", shown()),
    handle: async (call) => json(view(await call.db.get(rapiUsers.all()))),
  },
  {
    method: "PUT",
    path: PATH,
    policy: "rackwire:rapi_users:update",
    describe: () =>
      ok("Replace the RAPI users", s.extended(shown(), { warnings: s.texts }), { body: inputOf(upload) }),
    async handle(call) {
      const { content } = await readBody(call.request, upload);
      const { users: listed, warnings } = parseUsersFile(content);
      if (listed.length > MOST_USERS)
        throw invalid(`The file has more than the limit of ${MOST_USERS} users.`);
      const users = await Promise.all(listed.map((user) => stored(call, user)));
      await change(call, async () => ({
        writes: [sql`delete from ${rapiUsers.table}`, ...rapiUsers.insertAll(users)],
        entries: [{ type: "rackwire.rapi_users.update", resourceId: "rapi-users", payload: view(users) }],
        result: undefined,
      }));
      currentRapiUsers.forget();
      return json({ ...view(users), warnings });
    },
  },
];
