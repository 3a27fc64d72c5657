import { ownErrorBody } from "../http/own-errors.ts";
import type { Api } from "../http/route.ts";
import { defineRules } from "../policy/access.ts";
import { webhookRoutes } from "./routes.ts";

const named = (actions: string) => actions.split(" ").map((action) => `rackwire:webhook:${action}`);

export const webhooksApi: Api = {
  roots: [],
  routes: webhookRoutes,
  rules: defineRules([
    { rule: "role:reader and (system_scope:all or project_id:%(project_id)s)", names: named("get") },
    {
      rule: "(role:admin and system_scope:all) or (role:member and project_id:%(project_id)s)",
      names: named("create update delete rotate test"),
    },
  ]),
  errorBody: ownErrorBody,
};
