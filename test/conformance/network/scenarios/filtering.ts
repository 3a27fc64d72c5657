/** Security groups, address groups, QoS and logs. */
import { each, type Step, script, values } from "./script.ts";

const range = (protocol: unknown, port_range_min?: number, port_range_max?: number) => ({
  protocol,
  port_range_min,
  port_range_max,
});
const MATCHES = [
  {},
  {},
  ...values("protocol", "tcp", "6", "TCP", 17, "vrrp", 0, 256, "unknown", "ipv6-icmp", "any"),
  ...[
    range("tcp", 80, 80),
    range("tcp", 81, 80),
    range("tcp", 80),
    range("tcp", 0, 5),
    range("udp", 1, 65_535),
  ],
  ...[
    range("icmp", 8),
    range("icmp", undefined, 0),
    range("icmp", 256),
    range("gre", 1, 2),
    range(null, 1, 2),
  ],
  ...["icmp", "icmpv6", 58].map((protocol) => ({ ethertype: "ipv6", protocol })),
  ...values("remote_ip_prefix", "0.0.0.0/0", "10.0.0.5/24", "10.0.0.0/24", "10.0.1.5", "::/0", "x"),
  ...values("remote_group_id", "$group", "PARENT"),
  { remote_address_group_id: "$addressGroup" },
  { remote_group_id: "$group", remote_ip_prefix: "10.0.0.0/8" },
  { direction: "both" },
  { ethertype: "arp" },
];
const RULES = "qos/policies/$policy";

export const filteringScenarios = {
  "security group rules": script(
    ...each("POST security-group-rules", { security_group_id: "$group", direction: "ingress" }, MATCHES),
    // Not for default rules: upstream stores one with a missing remote, and can then make no group.
    ...each("POST security-group-rules", { security_group_id: "$group", direction: "ingress" }, [
      { security_group_id: "$missing" },
      { remote_group_id: "$missing" },
      { remote_address_group_id: "$missing" },
    ]),
    ...[
      [50, 51],
      [52, 52],
    ].map(
      (protocols): Step => [
        "POST security-group-rules",
        protocols.map((protocol) => ({ security_group_id: "$group", direction: "egress", protocol })),
      ],
    ),
    "GET security-groups/$group",
    "GET security-group-rules?protocol=tcp&fields=id",
    "DELETE address-groups/$addressGroup",
  ),
  "default rules": script(
    ...each(
      "admin POST default-security-group-rules",
      { direction: "ingress", used_in_default_sg: false, used_in_non_default_sg: true },
      MATCHES,
    ),
    ["POST security-groups", { name: "templated" }],
    "other GET security-groups",
  ),
  "security groups": script(
    "GET security-groups",
    ...each("POST security-groups", {}, [...values("name", "default", "DEFAULT"), { shared: true }]),
    ["POST security-groups as stateless", { stateful: false }],
    ["POST ports", { network_id: "$lan", security_groups: ["$group", "@stateless"] }],
    ["POST ports", { network_id: "$lan", security_groups: ["$group"] }],
    ...each("PUT security-groups/$group", {}, [{ stateful: false }, { name: "default" }]),
    "DELETE security-groups/$group",
    [
      "POST security-group-rules",
      { security_group_id: "$group", direction: "ingress", remote_group_id: "@stateless" },
    ],
    "DELETE security-groups/@stateless",
    "GET security-groups/$group",
    ["PUT security-groups/$defaultGroup", { name: "renamed" }],
    ["PUT security-groups/$defaultGroup", { description: "changed" }],
    "DELETE security-groups/$defaultGroup",
  ),
  "address groups": script(
    ...each(
      "POST address-groups",
      {},
      values("addresses", ["10.0.0.5/24", "2001:db8::1/64"], ["10.0.0.1"], ["x"]),
    ),
    ...["add", "remove"].flatMap((verb) =>
      each(`PUT address-groups/$addressGroup/${verb}_addresses`, {}, [
        {},
        ...values("addresses", ["10.0.0.0/8"], ["10.1.0.5/24"], ["10.1.0.0/24"], ["x"], [], "text"),
      ]),
    ),
  ),
  "QoS rules": script(
    ...each(`admin POST ${RULES}/bandwidth_limit_rules`, {}, [
      {},
      ...values("max_kbps", -1, 2 ** 31, "1000", 2000),
      { max_kbps: 1000, direction: "ingress" },
    ]),
    ...each(`admin POST ${RULES}/minimum_bandwidth_rules`, {}, values("min_kbps", 1001, 1000, 10)),
    ...each(`admin POST ${RULES}/dscp_marking_rules`, {}, values("dscp_mark", 7, "8", 10)),
    ...each(
      `admin POST ${RULES}/minimum-packet-rate-rules`,
      { min_kpps: 10 },
      values("direction", "any", "egress"),
    ),
    ...each("admin POST policies/$policy/packet_rate_limit_rules", {}, values("max_kpps", 5, 50)),
    `GET ${RULES}`,
    `GET ${RULES}/bandwidth_limit_rules?direction=ingress`,
    `GET ${RULES}/bandwidth_limit_rules/$missing`,
    "GET qos/policies/$missing/bandwidth_limit_rules",
    "GET qos/alias-dscp-marking-rules/$missing",
    ...["dscp_marking", "minimum_bandwidth", "minimum_packet_rate", "packet_rate_limit", "unknown"].map(
      (type) => `admin GET qos/rule-types/${type}`,
    ),
    ...["all_rules", "all_supported"].map((flag) => `GET qos/rule-types?${flag}=true`),
    ["PUT ports/$port", { qos_policy_id: "$policy" }],
    ["PUT networks/$lan", { qos_policy_id: "$policy" }],
  ),
  "QoS in use": script(
    `GET ${RULES}/bandwidth_limit_rules/$limit`,
    ...each("PUT networks/$lan", {}, values("qos_policy_id", "$missing", "$policy")),
    "admin GET ports/$port",
    ["PUT ports/$port", { qos_policy_id: "$policy" }],
    [`admin POST ${RULES}/minimum_bandwidth_rules`, { min_kbps: 10 }],
    "admin GET ports/$port",
    ["admin POST policies/$policy/packet_rate_limit_rules", { max_kpps: 5 }],
    `admin DELETE ${RULES}`,
    ...each("admin POST qos/policies", { project_id: "$other", is_default: true }, [{}, {}]),
    ["other POST networks", {}],
    ["admin POST qos/policies as shared", { shared: true }],
    ["POST networks", { qos_policy_id: "@shared" }],
    ["admin PUT qos/policies/@shared", { shared: false }],
  ),
  logs: script(
    ...each("admin POST log/logs", { resource_type: "security_group" }, [
      {},
      ...values("resource_type", "snat", "unknown"),
      ...values("event", "DROP", "unknown"),
      ...values("resource_id", "$missing", "$group"),
      ...values("target_id", "$missing", "$port"),
      { resource_id: "$group", target_id: "$port" },
    ]),
    "DELETE security-groups/$group",
    "admin GET log/logs",
  ),
};
