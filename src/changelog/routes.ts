import * as v from "valibot";
import { parseInput } from "../http/body.ts";
import { json, type Route } from "../http/route.ts";
import { entriesAfter } from "./store.ts";

const count = v.pipe(v.string(), v.regex(/^\d{1,15}$/, "expected a whole number"), v.transform(Number));

const query = v.strictObject({
  after: v.optional(count, "0"),
  limit: v.optional(v.pipe(count, v.minValue(1), v.maxValue(1000)), "100"),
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
