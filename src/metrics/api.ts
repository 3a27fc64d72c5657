import { ownErrorBody } from "../http/own-errors.ts";
import type { Api, Call } from "../http/route.ts";
import { ok } from "../openapi/operation.ts";
import { defineRules } from "../policy/access.ts";
import { CONTENT_TYPE, expose } from "./exposition.ts";
import { readGauges } from "./gauges.ts";
import { histogramFamilies } from "./histograms.ts";
import { metricsObject, takeUnsent } from "./recording.ts";

/** All or nothing: to Prometheus, a counter that is missing from one scrape looks as if it had ended. */
async function scrape(call: Call): Promise<Response> {
  const [gauges, sums] = await Promise.all([readGauges(call), metricsObject(call.env).sums(takeUnsent())]);
  return new Response(expose([...gauges, ...histogramFamilies(sums)]), {
    headers: { "Content-Type": CONTENT_TYPE, "Cache-Control": "no-store" },
  });
}

export const metricsApi: Api = {
  roots: ["/metrics"],
  routes: [
    {
      method: "GET",
      path: "/metrics",
      policy: "rackwire:metrics:get",
      handle: scrape,
      describe: () => ok("Scrape the metrics", { type: "string" }, { mediaType: "text/plain" }),
    },
  ],
  rules: defineRules([{ rule: "role:reader and system_scope:all", names: ["rackwire:metrics:get"] }]),
  errorBody: ownErrorBody,
};
