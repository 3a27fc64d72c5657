/** For the OpenAPI document: the attributes whose form does not follow from their fields. */
import { shownField } from "../openapi/conversion.ts";
import * as s from "../openapi/shapes.ts";
import type { Shown } from "./conventions/description.ts";
import { ruleKinds } from "./qos/store.ts";

const strings = (names: string) => s.each(names, s.text);
const fixedIps = s.list(s.named("FixedIp", s.object(strings("subnet_id ip_address"))));
const segmentation = { ...strings("port_id segmentation_type"), segmentation_id: s.integer };
export const subports = s.list(s.named("Subport", s.object(segmentation)));
const gateway = s.object({ network_id: s.text, external_fixed_ips: fixedIps });

const addressUse = {
  ...s.each("used_ips total_ips", s.noted("For IPv6, it can pass 2^64.", s.integer)),
  ip_availability_details: s.named(
    "AddressUse",
    s.object(
      s.each(
        "total_ips_in_subnet total_ips_in_allocation_pool used_ips_in_subnet used_ips_in_allocation_pool",
        s.integer,
      ),
    ),
  ),
};

function qosRule(): s.Schema {
  const parameters = ruleKinds.flatMap(({ resource, parameters }) =>
    resource.entries.filter(([name]) => name in parameters),
  );
  return s.named(
    "QosRule",
    s.object(
      { ...strings("id qos_policy_id"), type: s.among(ruleKinds.map(({ type }) => type)) },
      { ...s.mapValues(Object.fromEntries(parameters), shownField), direction: s.text },
    ),
  );
}

/** By the collection's member. `rule` is how a security group's rule is shown by itself. */
export const shownAttributes = (rule: s.Schema): Record<string, Shown> => ({
  agent: { heartbeat_timestamp: s.noted("In UTC, as `2030-01-31 12:00:00`.", s.orNull(s.text)) },
  floatingip: {
    subnet_id: null,
    port_details: s.orNull(
      s.object({
        ...strings("name network_id mac_address status device_id device_owner"),
        admin_state_up: s.flag,
      }),
    ),
    port_forwardings: s.list(
      s.object(
        strings("id protocol internal_ip_address internal_port_id"),
        s.each("internal_port external_port", s.integer),
      ),
    ),
  },
  network_ip_availability: {
    ...addressUse,
    subnet_ip_availability: s.list(
      s.object({ ...strings("subnet_id subnet_name cidr"), ip_version: s.integer, ...addressUse }),
    ),
  },
  network_segment_range: {
    description: s.orNull(s.text),
    used: s.noted("The project that has each id.", s.map(s.text)),
    available: s.list(s.integer),
  },
  policy: { rules: s.list(qosRule()) },
  port: {
    fixed_ips: fixedIps,
    dns_assignment: s.list(s.object(strings("ip_address hostname fqdn"))),
    trunk_details: s.object({
      trunk_id: s.text,
      sub_ports: s.list(s.object({ ...segmentation, mac_address: s.text })),
    }),
    resource_request: s.orNull(
      s.object({
        request_groups: s.list(s.object({ id: s.text, required: s.texts, resources: s.map(s.integer) })),
        same_subtree: s.texts,
      }),
    ),
  },
  router: {
    external_gateway_info: s.orNull(
      s.extended(gateway, { enable_snat: s.flag }, { qos_policy_id: s.orNull(s.text) }),
    ),
    external_gateways: s.list(gateway),
  },
  security_group: { security_group_rules: s.list(s.extended(rule, { tags: s.texts })) },
  subnet: { prefixlen: null, use_default_subnetpool: null },
  subnetpool: s.each(
    "default_prefixlen min_prefixlen max_prefixlen",
    s.noted("Text, but a number in the answer to an update.", { type: ["string", "integer"] }),
  ),
  trunk: { sub_ports: subports },
});
