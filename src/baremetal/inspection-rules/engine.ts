/** Runs the inspection rules over what an inspection found. It only drafts, so it can be repeated. */
import type { Context } from "../../context.ts";
import { ApiError, invalid } from "../../errors.ts";
import type { Findings } from "../inspection/findings.ts";
import { type Level, performAction, type Stage } from "./actions.ts";
import { type ApiCall, makeCall, planCall } from "./api-calls.ts";
import { Budget } from "./budget.ts";
import { conditionHolds } from "./conditions.ts";
import { Edits } from "./edits.ts";
import { validText } from "./python-text.ts";
import { revealRule } from "./rules.ts";
import { type InspectionRule, inspectionRules, sizeOfRules } from "./store.ts";

const MAX_SIZE_OF_RULES = 2_000_000;
const MAX_MESSAGE_LENGTH = 2000;
const ALL_CALLS_MS = 120_000;
const SEVERITIES = {
  debug: "INFO",
  info: "INFO",
  warning: "WARNING",
  error: "ERROR",
  critical: "ERROR",
} as const;

export interface RuleCall extends ApiCall {
  rule: string;
}

/** The `fail` action's. Its message is meant to be read, even if the rule is sensitive. */
class Verdict extends ApiError {}

/** In the order in which they run: the highest priority first, and then the oldest. */
export async function loadRules({ db, env }: Context): Promise<InspectionRule[]> {
  if ((await db.get(sizeOfRules)) > MAX_SIZE_OF_RULES)
    throw invalid(`The inspection rules have more than ${MAX_SIZE_OF_RULES} characters in all. Delete some.`);
  const rules = (await db.get(inspectionRules.all())).sort((one, other) => other.priority - one.priority);
  return Promise.all(rules.map((rule) => revealRule(env, rule)));
}

export const callsOut = ({ actions }: InspectionRule): boolean => actions.some(({ op }) => op === "api-call");

const shown = (message: string) => validText(message.slice(0, MAX_MESSAGE_LENGTH));

async function applyRule(rule: InspectionRule, findings: Findings, budget: Budget, calls: RuleCall[]) {
  const { draft } = findings;
  const masking = draft.settings.inspection_rules_mask_secrets;
  const masksSecrets = masking === "always" || (masking === "sensitive" && !rule.sensitive);
  const edits = await Edits.open(findings, !masksSecrets);
  const log = (message: string, level: Level) => {
    budget.spend("log messages");
    draft.record("inspection", `Rule ${rule.uuid}: ${shown(message)}`, SEVERITIES[level]);
  };
  const unfilledAt = new Set<number>();
  let place = "";
  try {
    for (const [at, condition] of rule.conditions.entries()) {
      place = `in condition ${at + 1}`;
      if (!conditionHolds(condition, { variables: edits.variables, masksSecrets, budget })) return;
    }
    for (const [at, action] of rule.actions.entries()) {
      place = `in action ${at + 1}`;
      const stage: Stage = {
        ...{ edits, budget, masksSecrets, log },
        noteUnfilled: () => unfilledAt.add(at + 1),
        fail(message) {
          throw new Verdict(400, `${shown(message)} (rule ${rule.uuid})`);
        },
        call(args) {
          budget.spend("API calls");
          calls.push({ ...planCall(args, action), rule: rule.uuid });
        },
      };
      performAction(action, stage);
    }
    place = "over what it set";
    await edits.keep();
  } catch (error) {
    if (!(error instanceof ApiError) || error instanceof Verdict) throw error;
    const cause = rule.sensitive || !masksSecrets ? "The cause could quote a secret." : shown(error.message);
    throw invalid(`Rule ${rule.uuid} failed ${place}: ${cause}`);
  }
  if (unfilledAt.size === 0) return;
  const warning = `Rule ${rule.uuid}: action ${[...unfilledAt].join(", ")} kept a field that it could not fill.`;
  draft.record("inspection", warning, "WARNING");
}

/** The `api-call` actions only add to `calls`. */
export async function applyRules(rules: InspectionRule[], findings: Findings, calls: RuleCall[] = []) {
  const budget = new Budget();
  for (const rule of rules) await applyRule(rule, findings, budget, calls);
}

export async function makeCalls(calls: RuleCall[]): Promise<void> {
  const deadline = Date.now() + ALL_CALLS_MS;
  for (const call of calls) {
    const fault = await makeCall(call, deadline);
    if (fault) throw invalid(`Rule ${call.rule} failed in an api-call: ${fault}`);
  }
}
