/** What an operator asks about OVN. */

import * as v from "valibot";
import { parseInput, readBody } from "../../http/body.ts";
import { empty, json, type Route } from "../../http/route.ts";
import { inputOf, queryOf } from "../../openapi/conversion.ts";
import { done, ok } from "../../openapi/operation.ts";
import { shownPlan, shownStatus } from "./answer-schema.ts";
import { acceptStop, syncPlan, syncStatus } from "./status.ts";

const PATH = "/rackwire/v1/ovn";
const MOST_LISTED = 1000;

const planQuery = v.strictObject({
  limit: v.optional(
    v.pipe(
      v.string(),
      v.regex(/^\d{1,9}$/, "expected a whole number"),
      v.transform(Number),
      v.maxValue(MOST_LISTED),
    ),
    "100",
  ),
  bridge: v.optional(v.string()),
});

const count = v.pipe(v.number(), v.integer(), v.minValue(0));
const consent = v.strictObject({ database: v.string(), updates: count, deletes: count });

export const ovnRoutes: Route[] = [
  {
    method: "GET",
    path: PATH,
    policy: "rackwire:ovn:get",
    describe: () => ok("Show OVN's status", shownStatus()),
    handle: async (call) => json(await syncStatus(call)),
  },
  {
    method: "GET",
    path: `${PATH}/plan`,
    policy: "rackwire:ovn:plan",
    describe: () => ok("Show OVN's plan", shownPlan(), { query: queryOf(planQuery) }),
    async handle(call) {
      const { limit, bridge } = parseInput(planQuery, Object.fromEntries(call.url.searchParams));
      return json(await syncPlan(call, limit, bridge));
    },
  },
  {
    method: "POST",
    path: `${PATH}/accept`,
    policy: "rackwire:ovn:accept",
    describe: () => done("Accept OVN's plan", { body: inputOf(consent) }),
    async handle(call) {
      await acceptStop(call, await readBody(call.request, consent));
      return empty(204);
    },
  },
];
