import { inArray } from "drizzle-orm";
import * as v from "valibot";
import { empty, type Route } from "../../http/route.ts";
import { scopesOf } from "../assignments/store.ts";
import { byId, targetOf } from "../conventions/collection.ts";
import { collectionRoutes, targetedRoute } from "../conventions/collection-routes.ts";
import { secretText } from "../conventions/definition.ts";
import { readSmallBody } from "../conventions/input.ts";
import { list } from "../conventions/listing.ts";
import { missing } from "../conventions/view.ts";
import { domainCollection } from "./domains.ts";
import { projectCollection } from "./projects.ts";
import { roleCollection } from "./roles.ts";
import { projects, users } from "./store.ts";
import { changeOwnPassword, userCollection } from "./users.ts";

export const passwordChange = v.object({
  user: v.object({ original_password: secretText, password: secretText }),
});

export const directoryRoutes: Route[] = [
  ...collectionRoutes(domainCollection),
  ...collectionRoutes(projectCollection),
  ...collectionRoutes(userCollection),
  ...collectionRoutes(roleCollection),
  targetedRoute("GET", "/users/:id/projects", "list_user_projects", async (call, policy) => {
    const user = await call.db.get(byId(users, call.param("id")));
    call.access.require(policy, targetOf("user", user));
    if (!user) throw missing("user", call.param("id"));
    return list(call, projectCollection, inArray(projects.table.uuid, scopesOf(user.uuid, "project")));
  }),
  {
    method: "POST",
    path: "/v3/users/:id/password",
    open: "public",
    async handle(call) {
      const { user } = await readSmallBody(call.request, passwordChange);
      await changeOwnPassword(call, call.param("id"), user.original_password, user.password);
      return empty(204);
    },
  },
];
