/** The collections of each type of rule: under its policy, and as an alias that needs only the rule's id. */
import { invalid } from "../../errors.ts";
import type { Batch, Collection, NetworkRoute, Relation, Stored } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { find } from "../conventions/reading.ts";
import { checkAgainst } from "./conflicts.ts";
import { policyCollection } from "./policies.ts";
import { checkPortsOfPolicy, keepGuarantees } from "./ports.ts";
import type { QosRule } from "./rule-schema.ts";
import { ruleKinds } from "./store.ts";

type Kind = (typeof ruleKinds)[number];

/** A change to a rule bumps its policy, so a guard on the policy covers all of its rules. */
async function changingPolicy(batch: Batch, rows: Stored[]) {
  const policy = await find(batch.session, policyCollection, String(rows[0]?.qos_policy_id));
  batch.unchanged(policyCollection, [policy]);
  batch.touch(policyCollection, [policy.uuid]);
  return policy;
}

async function admit(batch: Batch, { type }: Kind, rows: Stored[]): Promise<void> {
  const policy = await changingPolicy(batch, rows);
  const rules = policy.rules.filter((rule) => !rows.some((row) => row.uuid === rule.id));
  for (const row of rows) {
    const rule: QosRule = { ...row, id: row.uuid, type };
    checkAgainst(policy.uuid, rule, rules);
    rules.push(rule);
  }
  await checkPortsOfPolicy(batch, policy.uuid, type);
  await keepGuarantees(batch, policy.uuid, type);
}

const toPolicy: Relation = { collection: policyCollection, field: "qos_policy_id", judgedUnseen: true };

const rulesUnder = (member: string, kind: Kind): Collection => ({
  resource: kind.resource,
  member,
  plural: `${member}s`,
  notFound: (id, session) =>
    fault(404, "QosRuleNotFound", `QoS rule ${id} for policy ${session.param("parent")} could not be found.`),
  revisions: false,
  lenientMarker: true,
  beforeCreate: (batch, items) =>
    admit(
      batch,
      kind,
      items.map(({ row }) => row),
    ),
  beforeUpdate: (batch, { row }) => admit(batch, kind, [row]),
  async beforeDelete(batch, rows) {
    await keepGuarantees(batch, (await changingPolicy(batch, rows)).uuid, kind.type);
  },
});

const aliased = ruleKinds.filter(({ type }) => type !== "packet_rate_limit");
const aliasPath = ({ type }: Kind) => `qos/alias-${type.replaceAll("_", "-")}-rules`;

export const ruleCollections: Collection[] = [
  ...ruleKinds.map((kind) => ({ ...rulesUnder(`${kind.type}_rule`, kind), parent: toPolicy })),
  ...aliased.map(
    (kind): Collection => ({
      ...rulesUnder(`alias_${kind.type}_rule`, kind),
      paths: [aliasPath(kind)],
      related: { ext_parent: toPolicy },
      operations: ["list", "show", "update", "delete"],
    }),
  ),
];

/** Upstream routes these, and refuses every one. */
export const aliasCreationRoutes = aliased.map(
  (kind): NetworkRoute => ({
    method: "POST",
    path: `/${aliasPath(kind)}`,
    policy: "update_policy",
    handle: () => Promise.reject(invalid(`Create the rule at /qos/policies/{id}/${kind.type}_rules.`)),
  }),
);
