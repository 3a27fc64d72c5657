import * as v from "valibot";
import { originOf } from "../../context.ts";
import { invalid, unwrap } from "../../errors.ts";
import type { Call, Route } from "../../http/route.ts";
import { isJsonObject } from "../../json.ts";
import { noSuchResource } from "../conventions/error-body.ts";
import { queryFlag } from "../conventions/request.ts";
import { route } from "../conventions/route.ts";
import { clusterObject } from "../jobs/cluster-object.ts";
import { reasonEntry } from "../jobs/opcode.ts";
import { inNaturalOrder } from "../query/order.ts";
import { compilePredicate } from "./matching.ts";
import { ruleRequest } from "./rule-request.ts";
import type { RuleSettings } from "./saving.ts";
import { orderedRules, PLAIN_ACTIONS, type Predicate, ruleWithUuid, SUBJECTS, showRule } from "./store.ts";

const EXPECTED = new Map([
  ["priority", "a whole number, from 0"],
  ["predicates", `a list of [subject, expression], where the subject is one of ${SUBJECTS.join(", ")}`],
  ["action", `one of ${PLAIN_ACTIONS.join(", ")}, or [RATE_LIMIT, a positive number]`],
  ["reason", "a list of [source, reason, timestamp]"],
]);

/** Upstream keeps one spelling of each comparison. */
function respelt(expression: unknown): unknown {
  if (!Array.isArray(expression)) return expression;
  const [operator, ...args]: unknown[] = expression;
  if (operator === "=") return ["==", ...args];
  if (operator === "!=") return ["!", ["==", ...args]];
  return [operator, ...args.map(respelt)];
}

function readRule(body: unknown): RuleSettings {
  if (!isJsonObject(body)) throw invalid("Invalid body contents, not a dictionary");
  const parsed = v.safeParse(ruleRequest, body, { abortEarly: true });
  if (!parsed.success) {
    const name = String(parsed.issues[0].path?.[0].key);
    throw invalid(
      EXPECTED.has(name)
        ? `The '${name}' parameter should be ${EXPECTED.get(name)}`
        : `Invalid body parameters: filter rule doesn't support the parameter '${name}'`,
    );
  }
  const { reason, ...settings } = parsed.output;
  for (const predicate of settings.predicates) compilePredicate(predicate);
  const predicates = settings.predicates.map(([subject, test]): Predicate => [subject, respelt(test)]);
  return { ...settings, predicates, reason_trail: [...reason, reasonEntry("luxid", "")] };
}

async function write(call: Call, uuid: string, settings: RuleSettings | null): Promise<string> {
  unwrap(await clusterObject(call.env).writeRule(originOf(call), uuid, JSON.stringify(settings)));
  return uuid;
}

const uuidOf = (call: Call) => call.param("uuid").toLowerCase();

export const filterRoutes: Route[] = [
  route("GET", "/2/filters", async (call) => {
    const rules = (await call.db.get(orderedRules())).sort((one, other) => (one.uuid < other.uuid ? -1 : 1));
    if (queryFlag(call, "bulk")) return inNaturalOrder(rules, ({ uuid }) => uuid).map(showRule);
    return rules.map(({ uuid }) => ({ uuid, uri: `/2/filters/${uuid}` }));
  }),
  route("POST", "/2/filters", (call, body) => write(call, crypto.randomUUID(), readRule(body))),
  route("GET", "/2/filters/:uuid", async (call) => {
    const rule = await call.db.get(ruleWithUuid(uuidOf(call)));
    if (!rule) throw noSuchResource();
    return showRule(rule);
  }),
  route("PUT", "/2/filters/:uuid", (call, body) => {
    if (!v.is(v.pipe(v.string(), v.uuid()), uuidOf(call))) throw invalid("Unable to parse UUID");
    return write(call, uuidOf(call), readRule(body));
  }),
  route("DELETE", "/2/filters/:uuid", async (call) => {
    await write(call, uuidOf(call), null);
  }),
];
