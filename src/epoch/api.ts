import * as v from "valibot";
import { powerForecast } from "../baremetal/interface.ts";
import { logExtent } from "../changelog/store.ts";
import { parseInput, readBody } from "../http/body.ts";
import { ownErrorBody } from "../http/own-errors.ts";
import { type Api, type Call, json } from "../http/route.ts";
import { answerOf, inputOf, queryOf } from "../openapi/conversion.ts";
import { ok } from "../openapi/operation.ts";
import { defineRules } from "../policy/access.ts";
import { isoTime } from "../time.ts";
import { planResume } from "./plan.ts";
import { EPOCH_PATH, resumption, shownEpoch, shownPlan, shownPower } from "./plan-schema.ts";
import { resume } from "./resuming.ts";
import { latestEpoch } from "./store.ts";

const powerQuery = v.strictObject({ marker: v.optional(v.pipe(v.string(), v.uuid())) });

async function showEpoch({ db }: Call): Promise<Response> {
  const [epoch, log] = await db.read(latestEpoch(), logExtent());
  return json({
    observing: epoch?.resumed_at === null,
    id: epoch?.uuid ?? null,
    cause: epoch?.cause ?? null,
    began_at: isoTime(epoch?.began_at),
    resumed_at: isoTime(epoch?.resumed_at),
    sequence: log.latest,
  });
}

export const epochApi: Api = {
  roots: [],
  routes: [
    {
      method: "GET",
      path: EPOCH_PATH,
      policy: "rackwire:epoch:get",
      describe: () =>
        ok("Show the epoch", answerOf(shownEpoch), {
          description: "Whether Rackwire only observes, and why.",
        }),
      handle: showEpoch,
    },
    {
      method: "GET",
      path: `${EPOCH_PATH}/plan`,
      policy: "rackwire:epoch:plan",
      describe: () => ok("Show what a resume would do", answerOf(shownPlan)),
      handle: async (call) => json(await planResume(call)),
    },
    {
      method: "GET",
      path: `${EPOCH_PATH}/power`,
      policy: "rackwire:epoch:plan",
      describe: () =>
        ok("List the machines that a resume would switch", answerOf(shownPower), {
          description: "It asks each BMC. A page may be empty and still have `next`.",
          query: queryOf(powerQuery),
        }),
      async handle(call) {
        const { marker: after = "" } = parseInput(powerQuery, Object.fromEntries(call.url.searchParams));
        const { machines, marker } = await powerForecast(call, after);
        return json({ machines, next: marker && `${call.base}${EPOCH_PATH}/power?marker=${marker}` });
      },
    },
    {
      method: "POST",
      path: `${EPOCH_PATH}/resume`,
      policy: "rackwire:epoch:resume",
      describe: () => ok("Resume", answerOf(shownEpoch), { body: inputOf(resumption) }),
      async handle(call) {
        await resume(call, await readBody(call.request, resumption));
        return showEpoch(call);
      },
    },
  ],
  rules: defineRules([
    { rule: "role:reader and system_scope:all", names: ["rackwire:epoch:get", "rackwire:epoch:plan"] },
    { rule: "role:admin and system_scope:all", names: ["rackwire:epoch:resume"] },
  ]),
  errorBody: ownErrorBody,
};
