/** What belongs to no node. */
import { invalid } from "../../errors.ts";
import type { Call } from "../../http/route.ts";
import { Access } from "../../policy/access.ts";
import { currentOverrides } from "../../policy/overrides.ts";
import { chassis } from "../chassis/store.ts";
import type { OwnOf } from "../conventions/collection.ts";
import { maskedSteps } from "../conventions/masking.ts";
import { deployTemplates } from "../deploy-templates/store.ts";
import { tryRegexes } from "../inspection-rules/rules.ts";
import { inspectionRules } from "../inspection-rules/store.ts";
import { authorizeSteps } from "../provision/step-policy.ts";
import { runbooks } from "../runbooks/store.ts";
import { traitList } from "./nodes.ts";
import type { RowKind } from "./rows.ts";

/** The call's own access knows only the import's rule. */
async function underOwnPolicy(call: Call): Promise<Call> {
  const api = call.apis.find(({ rules }) => rules.has("baremetal:runbook:create"));
  if (!api) throw new Error("The bare metal API is not mounted");
  return { ...call, access: new Access(api, await currentOverrides.get(call.db), call.caller.credentials) };
}

export const chassisKind: RowKind<OwnOf<typeof chassis>> = { resource: chassis, subject: "chassis" };

export const templateKind: RowKind<OwnOf<typeof deployTemplates>> = {
  resource: deployTemplates,
  subject: "deploytemplate",
  unique: [["name"]],
  sealed: [
    {
      field: "steps",
      reveal: maskedSteps.reveal,
      conceal: (env, row) => maskedSteps.conceal(env, row, row.steps),
    },
  ],
};

export const runbookKind: RowKind<OwnOf<typeof runbooks>> = {
  resource: runbooks,
  subject: "runbook",
  unique: [["name"]],
  schemas: { traits: traitList },
  sealed: [
    {
      field: "steps",
      reveal: maskedSteps.reveal,
      conceal: (env, row) => maskedSteps.conceal(env, row, row.steps),
    },
  ],
  async admit(arrival) {
    authorizeSteps(await underOwnPolicy(arrival.call), arrival.row.steps);
    arrival.projects = [arrival.row.owner];
  },
};

export const ruleKind: RowKind<OwnOf<typeof inspectionRules>> = {
  resource: inspectionRules,
  subject: "inspectionrule",
  screen({ sensitive }) {
    if (sensitive)
      throw invalid(
        "It is sensitive, so the source shows neither its conditions nor its actions. Create it again.",
      );
  },
  admit: ({ row }) => tryRegexes(row.conditions),
};
