/** A QoS policy's rules, for a port, a floating IP or a router's gateway. */
import { type SQL, sql } from "drizzle-orm";
import type { WantedRow } from "../../../bridges/protocol/ovn.ts";
import { qosBindingTable, qosPolicyOf, rulesOfPolicy } from "../../qos/store.ts";
import { switchOf, type Texts, texts } from "./names.ts";

export interface QosFacts {
  type: string;
  direction?: string;
  max_kbps?: number;
  max_burst_kbps?: number;
  min_kbps?: number;
  dscp_mark?: number;
}

export const policyOf = (object: SQL, network: SQL): SQL =>
  sql`ifnull(${qosPolicyOf(object)}, ${qosPolicyOf(network)})`;

/** Those of the object's policy, or else of its network's. */
export const qosRulesOf = (object: SQL, network: SQL): SQL =>
  sql`json((select iif(chosen.policy is null, '[]', (${rulesOfPolicy(sql`chosen.policy`)}))
    from (select ${policyOf(object, network)} as policy) as chosen))`;

export const boundTo = (policies: SQL, type: string): SQL =>
  sql`select object_id as id from ${qosBindingTable} where policy_id in ${policies} and object_type = ${type}`;

const ruleOf = (rules: QosFacts[], type: string, direction: string) =>
  rules.find((rule) => rule.type === type && (rule.direction ?? "egress") === direction);

interface Target {
  network: string;
  port: string;
  external_ids: Texts;
  /** Narrows it to one floating IP, where that leaves. */
  floating?: { address: string; resident: string };
}

export function qosRows(rules: QosFacts[], { network, port, external_ids, floating }: Target): WantedRow[] {
  return ["egress", "ingress"].flatMap((direction) => {
    const { max_kbps: rate, max_burst_kbps: burst } = ruleOf(rules, "bandwidth_limit", direction) ?? {};
    const dscp = ruleOf(rules, "dscp_marking", direction)?.dscp_mark;
    if (!rate && dscp === undefined) return [];
    const [side, end] = direction === "egress" ? ["inport", "src"] : ["outport", "dst"];
    const narrowing = floating
      ? ` && ip4.${end} == ${floating.address} && is_chassis_resident("${floating.resident}")`
      : "";
    return {
      table: "QoS",
      columns: {
        direction: direction === "egress" ? "from-lport" : "to-lport",
        priority: floating ? 2003 : 2002,
        match: `${side} == "${port}"${narrowing}`,
        ...(rate && { bandwidth: { rate, ...(burst && { burst }) } }),
        ...(dscp !== undefined && { action: { dscp } }),
        external_ids,
      },
      parent: { ...switchOf(network), column: "qos_rules" },
    };
  });
}

/** On a physical network, a guarantee is a queue on the way out, which then enforces the limit too. */
export function withQueue(rules: QosFacts[], isPhysical: boolean): { options: Texts; rest: QosFacts[] } {
  const [least, limit] = ["minimum_bandwidth", "bandwidth_limit"].map((type) =>
    ruleOf(rules, type, "egress"),
  );
  if (!isPhysical || !least) return { options: {}, rest: rules };
  const bits = (kilobits: number | undefined) => (kilobits === undefined ? null : kilobits * 1000);
  return {
    options: texts({
      qos_min_rate: bits(least.min_kbps),
      qos_max_rate: bits(limit?.max_kbps),
      qos_burst: bits(limit?.max_burst_kbps || undefined),
    }),
    rest: rules.filter((rule) => rule !== limit),
  };
}
