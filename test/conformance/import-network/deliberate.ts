/** What may differ after an import. docs/moving-in-neutron.md gives the reason for each. */
import type { Difference } from "./answers.ts";

/** Paths of answers. */
const ANSWERS = [
  /^network_segment_ranges \.\w+\.default-\w+\.(id|name|project_id|created_at|updated_at)$/,
  /\.(standard_attr_id|start_flag)$/,
  /^routers \.routers\.[\w-]+\.qos_(network_)?policy_id$/,
  /^security-groups \..*\.belongs_to_default_sg$/,
  /\.port_forwardings\.[\w-]+\.(in|ex)ternal_port$/,
  /^(agents|routers\S+l3-agents)\b.*\.heartbeat_timestamp$/,
];

export const isDocumented = ({ path, source }: Difference): boolean =>
  ANSWERS.some((pattern) => pattern.test(path)) ||
  (/^routers\b.*\.description$/.test(path) && source === "null");

/** Paths of northbound values. */
export const ROWS = [
  /: external_ids (neutron:revision_number|rackwire:owned|neutron:parent_hostname)$/,
  /^DNS .*: options ovn-owned$/,
  /^ACL \S+ 1001 .*: (label|options log-related)$/,
  /^Logical_Switch_Port <[\w.]+\.network:distributed\.[\w.]+>: (addresses|external_ids neutron:cidrs)$/,
  /^Logical_Switch_Port <guest>: options (requested-chassis|activation-strategy)$/,
];
