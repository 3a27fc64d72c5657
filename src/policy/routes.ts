import * as v from "valibot";
import { change } from "../db/change.ts";
import { invalid } from "../errors.ts";
import { readBody } from "../http/body.ts";
import { type Call, json, type Route } from "../http/route.ts";
import { isJsonObject, type JsonObject } from "../json.ts";
import { currentOverrides } from "./overrides.ts";
import { type Review, review } from "./review.ts";
import { replaceOverrides, storedOverrides } from "./store.ts";

const PATH = "/rackwire/v1/policy";
/** Where the APIs that have no root of their own answer. */
const OWN_ROOT = "/rackwire";
/** Upstream's Ironic, Neutron and Keystone have about 900 between them. */
const MOST_RULES = 2000;
const MOST_PROBLEMS_TOLD = 20;

const replacement = v.strictObject({
  rules: v.pipe(
    v.custom<JsonObject>(isJsonObject, "expected an object of names and their rules"),
    v.check((rules) => Object.keys(rules).length <= MOST_RULES, `expected at most ${MOST_RULES} rules`),
    v.check(
      (rules) => Object.keys(rules).every((name) => /^[^\p{C}]{1,255}$/u.test(name)),
      "expected each name to be 1 to 255 printable characters",
    ),
  ),
});

const ruleSets = (call: Call) => call.apis.map((api) => api.rules);

function answer(call: Call, { rules, unused, notes }: Review): Response {
  const defaults: Record<string, Record<string, string>> = {};
  for (const api of call.apis) {
    const [root = OWN_ROOT] = api.roots;
    const texts = Object.fromEntries([...api.rules].map(([name, { text }]) => [name, text]));
    defaults[root] = { ...defaults[root], ...texts };
  }
  return json({ rules, unused, notes, defaults });
}

async function replace(call: Call): Promise<Response> {
  const reviewed = review((await readBody(call.request, replacement)).rules, ruleSets(call));
  const { problems, rules } = reviewed;
  if (problems.length > 0) {
    const untold = problems.length - MOST_PROBLEMS_TOLD;
    const lines = [...problems.slice(0, MOST_PROBLEMS_TOLD), ...(untold > 0 ? [`and ${untold} more`] : [])];
    throw invalid(["The policy was not changed.", ...lines].join("\n  "));
  }
  await change(call, async () => ({
    writes: replaceOverrides(rules),
    entries: [{ type: "rackwire.policy.update", resourceId: "policy", payload: { rules } }],
    result: undefined,
  }));
  currentOverrides.forget();
  return answer(call, reviewed);
}

export const policyRoutes: Route[] = [
  {
    method: "GET",
    path: PATH,
    policy: "rackwire:policy:get",
    handle: async (call) =>
      answer(call, review(Object.fromEntries(await call.db.get(storedOverrides())), ruleSets(call))),
  },
  { method: "PUT", path: PATH, policy: "rackwire:policy:update", handle: replace },
];
