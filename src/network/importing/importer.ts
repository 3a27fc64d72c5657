/** What `rackwire import neutron` posts to: Neutron's own documents, a kind at a time. */
import type { BatchPlanner, Importer } from "../../imports/interface.ts";
import { planBatch } from "../conventions/batch.ts";
import { ownSession } from "../dispatch.ts";
import { WHOLESALE } from "../ovn/wanted/causes.ts";
import { poolKind, scopeKind, subnetKind } from "./addressing.ts";
import { carrierOf } from "./carrying.ts";
import type { Carrier } from "./kind.ts";
import { networkKind, rangeKind, segmentKind } from "./networks.ts";
import { flavorKind, logKind, profileKind, qosPolicyKind, qosRuleKinds, rbacKind } from "./policies.ts";
import { portKind, trunkKind } from "./ports.ts";
import { carryQuotas, carryTopologies } from "./projects.ts";
import { agentKind, floatingIpKind, forwardingKind, routerKind } from "./routing.ts";
import {
  addressGroupKind,
  defaultRuleKind,
  dropStockRules,
  groupKind,
  ruleKind,
  statefulnessKind,
} from "./security.ts";

const KINDS = [
  ...[agentKind, profileKind, flavorKind, ...qosRuleKinds, rangeKind, networkKind, segmentKind],
  ...[
    scopeKind,
    poolKind,
    subnetKind,
    addressGroupKind,
    groupKind,
    ruleKind,
    defaultRuleKind,
    statefulnessKind,
  ],
  ...[portKind, trunkKind, routerKind, floatingIpKind, forwardingKind, logKind, rbacKind],
];

const carriers: Record<string, Carrier> = {
  ...Object.fromEntries(KINDS.map((kind) => [kind.of.member, carrierOf(kind)])),
  qos_policy: carrierOf(qosPolicyKind),
  default_rule_set: dropStockRules,
  quota: carryQuotas,
  auto_allocated_topology: carryTopologies,
};

const plannerOf =
  (kind: string, carry: Carrier): BatchPlanner =>
  async (call, { items, planned }) => {
    const { writes, entries, result } = await planBatch(await ownSession(call), async (batch) => {
      const verdicts = await carry(batch, items, planned);
      const created = verdicts.filter(({ outcome }) => outcome === "created").length;
      if (created > 0)
        batch.log({ type: WHOLESALE.imported, resourceId: "neutron", payload: { kind, created } });
      return verdicts;
    });
    const outcomes = result.map((verdict, at) => {
      const { id, name } = items[at] ?? {};
      return {
        id: typeof id === "string" ? id : kind,
        name: typeof name === "string" ? name : null,
        ...verdict,
      };
    });
    return { outcomes, writes, entries };
  };

export const neutronImporter: Importer = {
  cause: "an import from Neutron",
  kinds: Object.fromEntries(Object.entries(carriers).map(([kind, carry]) => [kind, plannerOf(kind, carry)])),
};
