/** The types of QoS rule, and the values that each of their parameters takes. */
export type Parameter = { initial?: number | string } & (
  | { range: { start: number; end: number } }
  | { choices: number[] | string[] }
);

const amount = { range: { start: 0, end: 2 ** 31 - 1 } };
const burst = { ...amount, initial: 0 };
const direction = { choices: ["ingress", "egress"], initial: "egress" };
const DSCP_MARKS = [0, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30, 32, 34, 36, 38, 40, 44, 46, 48, 56];

export interface RuleType {
  type: string;
  /** One without an initial value is required. */
  parameters: Record<string, Parameter>;
  /** OVN can enforce it. A policy with any other rule cannot be put on a port or a network. */
  enforced: boolean;
}

export const RULE_TYPES: RuleType[] = [
  {
    type: "bandwidth_limit",
    parameters: { max_kbps: amount, max_burst_kbps: burst, direction },
    enforced: true,
  },
  { type: "dscp_marking", parameters: { dscp_mark: { choices: DSCP_MARKS } }, enforced: true },
  { type: "minimum_bandwidth", parameters: { min_kbps: amount, direction }, enforced: true },
  {
    type: "minimum_packet_rate",
    parameters: { min_kpps: amount, direction: { ...direction, choices: [...direction.choices, "any"] } },
    enforced: false,
  },
  {
    type: "packet_rate_limit",
    parameters: { max_kpps: amount, max_burst_kpps: burst, direction },
    enforced: false,
  },
];

export const isEnforced = (type: string): boolean =>
  RULE_TYPES.some((each) => each.type === type && each.enforced);

/** A rule of any type, as its policy shows it. */
export type QosRule = {
  id: string;
  type: string;
  direction?: string;
  max_kbps?: number;
  min_kbps?: number;
};
