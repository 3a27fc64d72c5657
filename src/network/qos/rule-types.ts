import { json } from "../../http/route.ts";
import { computedList } from "../conventions/computed-list.ts";
import type { NetworkRoute } from "../conventions/definition.ts";
import { fault, noSuchResource } from "../conventions/errors.ts";
import { toBoolean } from "../conventions/scalars.ts";
import { RULE_TYPES, type RuleType } from "./rule-schema.ts";

const driverOf = ({ parameters }: RuleType) => ({
  name: "OVNQosDriver",
  supported_parameters: Object.entries(parameters).map(([name, values]) => ({
    parameter_name: name,
    parameter_values: "range" in values ? values.range : values.choices,
    parameter_type: "range" in values ? "range" : "choices",
  })),
});

export const ruleTypeRoutes: NetworkRoute[] = [
  {
    method: "GET",
    path: "/qos/rule-types",
    policy: "get_rule_type",
    async handle(session) {
      const url = new URL(session.url);
      const take = (name: string) => {
        const value = toBoolean(url.searchParams.get(name) ?? false);
        url.searchParams.delete(name);
        return value;
      };
      // With one driver, what any driver supports is what all do.
      take("all_supported");
      const all = take("all_rules");
      const types = RULE_TYPES.filter(({ enforced }) => all || enforced).map(({ type }) => ({ type }));
      return computedList({ ...session, url }, "rule_types", types);
    },
  },
  {
    method: "GET",
    path: "/qos/rule-types/:type",
    policy: "get_rule_type",
    async handle(session) {
      if (!session.seesAll) throw fault(403, "NotAuthorized", "Not authorized.");
      const found = RULE_TYPES.find(({ type }) => type === session.param("type"));
      if (!found) throw noSuchResource();
      return json({ rule_type: { type: found.type, drivers: found.enforced ? [driverOf(found)] : [] } });
    },
  },
];
