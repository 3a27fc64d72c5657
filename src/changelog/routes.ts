import * as v from "valibot";
import { parseInput } from "../http/body.ts";
import { pageLimit, wholeNumber } from "../http/query-schema.ts";
import { json, type Route } from "../http/route.ts";
import { entriesAfter } from "./store.ts";

const query = v.strictObject({
  after: v.optional(wholeNumber, "0"),
  limit: pageLimit,
  resource_id: v.optional(v.string()),
});

export const changeLogRoutes: Route[] = [
  {
    method: "GET",
    path: "/rackwire/v1/changes",
    policy: "rackwire:changes:get",
    async handle(call) {
      const { after, limit, resource_id } = parseInput(query, Object.fromEntries(call.url.searchParams));
      return json({ changes: await call.db.get(entriesAfter(after, limit, resource_id)) });
    },
  },
];
