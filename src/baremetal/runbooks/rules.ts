/** A runbook belongs to one project, or is public, or is the system's alone. */

import { and, eq, or } from "drizzle-orm";
import { invalid } from "../../errors.ts";
import type { Call } from "../../http/route.ts";
import type { Target } from "../../policy/evaluate.ts";
import {
  type Collection,
  type Custody,
  findRow,
  listedProject,
  type OwnOf,
} from "../conventions/collection.ts";
import { type Operation, segments } from "../conventions/json-patch.ts";
import { filter } from "../conventions/listing.ts";
import { maskedSteps } from "../conventions/masking.ts";
import { string } from "../conventions/scalars.ts";
import { isTrait } from "../conventions/traits-schema.ts";
import { authorizeSteps } from "../provision/step-policy.ts";
import { RUNBOOK_TRAITS_SINCE, type Runbook, runbooks } from "./store.ts";

type Own = OwnOf<typeof runbooks>;

const { table } = runbooks;
const names = {
  resource: runbooks,
  path: "runbooks",
  noun: "Runbook",
  subject: "runbook",
  policy: "baremetal:runbook",
};

const runbookTarget = ({ owner }: { owner: Target[string] }): Target => ({ "runbook.owner": owner });
const openTo = (project: string) => or(eq(table.owner, project), eq(table.public, 1));

/** The runbook of that name or UUID, if it is public or the caller may use it. */
export async function findUsableRunbook(call: Call, ident: string): Promise<Runbook> {
  const runbook = await findRow(call, names, ident);
  if (!runbook.public) call.access.require("baremetal:runbook:use", runbookTarget(runbook));
  return { ...runbook, steps: await maskedSteps.reveal(call.env, runbook) };
}

function patchRules(patch: Operation[]): string[] {
  const fields =
    patch.length > 0 ? patch.map((operation) => runbooks.field(segments(operation)[0] ?? "")) : [undefined];
  return fields.map((field) => field?.policy ?? "baremetal:runbook:update");
}

/** Unlike other fields, it is unknown in earlier versions rather than unacceptable. */
function checkDescribable({ version }: Call): void {
  if (version < RUNBOOK_TRAITS_SINCE)
    throw invalid(`Runbooks have no description before API version 1.${RUNBOOK_TRAITS_SINCE}.`);
}

const custody: Custody<Own, undefined> = {
  listAction: "list",
  filters: { project: filter(string(255), 1, openTo) },

  async list(call) {
    const project = listedProject(call, names.policy);
    if (project === null) return {};
    const readable = call.access.where("baremetal:runbook:get", runbookTarget(table));
    return { visible: and(openTo(project), readable && or(readable, eq(table.public, 1))) };
  },

  async find(call, ident, action, patch = []) {
    if (patch.some(({ path }) => path === "/description")) checkDescribable(call);
    const row = await findRow(call, names, ident);
    const rules =
      action === "update"
        ? patchRules(patch)
        : action === "get" && row.public
          ? []
          : [`${names.policy}:${action}`];
    for (const rule of rules) call.access.require(rule, runbookTarget(row));
    return { row, holder: undefined };
  },

  async admit(call, body) {
    call.access.require("baremetal:runbook:create");
    if ("description" in body) checkDescribable(call);
    const project = call.caller.projectId;
    if (project === null) return { body, holder: undefined };
    if (body.owner && body.owner !== project) {
      throw invalid(
        "Cannot create a runbook as a project scoped admin with an owner other than your own project.",
      );
    }
    if (body.public) throw invalid("Cannot create a public runbook as a project scoped admin.");
    return { body: { ...body, owner: project }, holder: undefined };
  },

  projects: ({ row }) => [row.owner],
};

export const runbookCollection: Collection<Own> = {
  ...names,
  custody,
  since: 92,
  refusesEarlyWrites: true,

  reveal: async ({ env }, row) => ({ ...row, steps: await maskedSteps.reveal(env, row) }),

  async save({ call, row, before, changes }) {
    // Until runbooks had traits, the name was what a node's traits had to match.
    if (!before && call.version < RUNBOOK_TRAITS_SINCE && !isTrait(row.name)) {
      throw invalid(
        "Invalid name: expected a standard trait, or CUSTOM_ and then capitals, digits and underscores",
      );
    }
    if (before && changes.owner && row.public) throw invalid("There cannot be an owner for a public runbook");
    if (before && changes.public) row.owner = null;
    if (changes.steps) authorizeSteps(call, changes.steps);
    Object.assign(row, await maskedSteps.conceal(call.env, row, row.steps));
  },
};
