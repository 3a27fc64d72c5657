/** Where Rackwire means to answer differently. docs/network-compatibility.md explains each, under the same id. */
import {
  all,
  any,
  asking,
  bothText,
  type Matcher,
  place,
  rackwireHas,
  statuses,
  upstreamHas,
} from "../differential/matchers.ts";
import { type Answer, at } from "../differential/server.ts";

const errorOf = ({ body }: Answer, part: string) => String(at(body, `NeutronError.${part}`));
const says =
  (server: "upstream" | "rackwire", message: RegExp): Matcher =>
  ({ answers }) =>
    message.test(errorOf(answers[server], "message"));

/** As in `types("BadRequest", "InvalidInput")`: upstream's, then Rackwire's, under the same status. */
const types =
  (theirs: string, ours: string): Matcher =>
  ({ where, upstream, rackwire }) =>
    where === "error" && upstream === theirs && rackwire === ours;

const onlyRackwireRefuses = (message: RegExp) => all(statuses("20.", "4.."), says("rackwire", message));
const onlyUpstreamRefuses = (message: RegExp) => all(statuses("4..", "20."), says("upstream", message));
const onlyUpstreamShows = (places: RegExp) => all(place(places), rackwireHas(undefined));
const onlyRackwireShows = (places: RegExp) => all(place(places), upstreamHas(undefined));
const upstreamCrashesOn = (request: RegExp) => all(statuses("500", "20."), asking(request));
const notAdmin: Matcher = ({ request }) => request.version !== "admin";
/** Each server hears from its OVN in its own time. */
const showsInterface: Matcher = ({ answers: { rackwire } }) =>
  [at(rackwire.body, "ports") ?? at(rackwire.body, "port")]
    .flat()
    .some((port) => at(port, "device_owner") === "network:router_interface");
const bothNumbers: Matcher = ({ upstream, rackwire }) =>
  typeof upstream === "number" && typeof rackwire === "number";

const listing = (collection: string, parameters: string) =>
  asking(new RegExp(`^GET \\S*/(${collection})\\?(\\S*&)?(${parameters})(=|&|$)`));
const NOT_A_FILTER = /invalid attribute for (filtering|sort.key)/;

export const deliberate: Record<string, Matcher> = {
  "bad-input": statuses("50[01]", "4.."),
  "no-crash": any(
    upstreamCrashesOn(/^GET \S+\/qos\/alias-/),
    upstreamCrashesOn(/^GET \S+\/flavors\/[^/]+\/service_profiles\//),
    upstreamCrashesOn(/^GET \S+\/address-groups\?\S*sort_key=description/),
    upstreamCrashesOn(/^POST \S+\/ports .*"device_owner":"network:router_interface"/),
    upstreamCrashesOn(/^POST \S+\/default-security-group-rules .*"remote_address_group_id":""/),
    upstreamCrashesOn(/^POST \S+\/security-groups-default-statefulness /),
  ),
  spellings: upstreamCrashesOn(
    /^GET \S+\/(network-segment-ranges\/\S+\/tags|qos\/policies\/[^/]+\/(tags|\w*packet_rate\w+\/\S+))$/,
  ),
  "wrong-method": all(statuses("404", "405"), asking(/^(PUT|DELETE) \/v2\.0\/\w+$/)),
  "error-types": any(
    types("no NeutronError", "HTTPNotFound"),
    all(
      types("SecurityGroupProtocolRequiredWithPorts", "SecurityGroupInvalidPortValue"),
      asking(/"port_range_m..":true/),
    ),
    types("AddrFormatError", "HTTPBadRequest"),
    types("MalformedRequestBody", "HTTPBadRequest"),
    all(types("BadRequest", "HTTPBadRequest"), says("upstream", /^Bad body request/)),
    all(types("QosPolicyNotFound", "HTTPNotFound"), asking(/\/qos\/alias-/)),
    all(
      types("InvalidInput", "HTTPBadRequest"),
      says(
        "rackwire",
        /^Invalid input for (allocation_pools|dns_name|dns_domain|extra_dhcp_opts|target_tenant|protocol)\./,
      ),
    ),
    all(types("HTTPBadRequest", "InvalidInput"), says("upstream", /^Invalid input for (ex|in)ternal_port\./)),
    all(
      types("SecurityGroupMultipleRemoteEntites", "HTTPBadRequest"),
      says("rackwire", /^Invalid input for remote_/),
    ),
    all(types("BadRequest", "UnableToMatchGateways"), asking(/remove_external_gateways /)),
  ),
  "policy-first": all(
    statuses("200|400|404", "403"),
    any(
      asking(/^\w+ \S+\/ports\/[^/]+\/bindings/),
      all(notAdmin, asking(/^GET \S+\/loggable-resources|^POST \S+\/(qos\/alias-|network-segment-ranges )/)),
      all(
        notAdmin,
        statuses("404", "403"),
        asking(/^PUT \S+\/(qos\/policies|address-groups)\/\S+ .*"taken"/),
      ),
      all(notAdmin, statuses("400", "403"), asking(/"provider:physical_network":null/)),
    ),
  ),
  "declared-policy": any(
    all(notAdmin, asking(/^GET \S+\?/), onlyRackwireRefuses(/^rule:get_\w+:\S+ is disallowed/)),
    all(notAdmin, place(/^body\.networks(_links)?$/), asking(/^GET \S+\?\S*provider(:|%3A)/)),
    all(onlyUpstreamRefuses(/get_network:tags/), asking(/^GET/)),
    all(notAdmin, onlyRackwireRefuses(/update_subnet:segment_id/)),
    all(notAdmin, place(/^body\.subnets$/), asking(/^GET \S+\/subnets$/)),
    all(notAdmin, place(/^body\.policies$/), asking(/shared=true/)),
  ),
  "internal-fields": any(
    onlyUpstreamShows(/\.standard_attr_id$/),
    all(
      asking(/^GET \S+\/l3-(agents|routers)$/),
      onlyUpstreamShows(/^body\.(agents\.\*\.start_flag|routers\.\*\.(distributed|ha_vr_id|gw_port_id))$/),
    ),
    all(
      asking(/^PUT \S+\/(add|update|remove)_(extraroutes|external_gateways|addresses) /),
      onlyUpstreamShows(
        /^body\.(address_group\.shared|router\.(distributed|ha|ha_vr_id|gw_port_id|qos_\w+))$/,
      ),
    ),
  ),
  "only-fields": all(
    asking(/\?fields=/),
    onlyUpstreamShows(/^body\.((network_segment_ranges|segments)\.\*\.\w+|address_groups\.\*\.tenant_id)$/),
  ),
  "whole-answers": any(
    all(asking(/^PUT/), onlyRackwireShows(/^body\.agent\.\w+$/)),
    all(asking(/^PUT/), onlyRackwireShows(/^body\.subnetpool\.(address_scope_id|default_quota)$/)),
    onlyRackwireShows(/^body\.network_segment_ranges\.\*\.(name|project_id|updated_at)$/),
    all(listing("network-segment-ranges", "name|description"), place(/^body\.network_segment_ranges$/)),
    all(asking(/\/flavors\//), onlyRackwireShows(/^body\.service_profile\.id$/)),
    all(
      place(
        /^body\.(security_groups\.\*\.security_group_rules\.\*\.belongs_to_default_sg|routers\.\*\.description)$/,
      ),
      upstreamHas(null),
    ),
  ),
  "true-answers": any(
    all(place(/^body\.port(s\.\*)?\.status$/), showsInterface),
    all(asking(/^(POST|PUT) \S+\/floatingips/), place(/^body\.floatingip\.status$/), bothText),
    all(asking(/^PUT \S+\/trunks\//), place(/^body\.(trunk\.)?status$/), upstreamHas("DOWN")),
    all(
      asking(/^PUT .*_port_range/),
      place(/^body\.port_forwarding\.(ex|in)ternal_port$/),
      rackwireHas(null),
    ),
    all(asking(/^POST .*"is_default":/), place(/^body\.network\.is_default$/), rackwireHas(false)),
    all(
      place(/\.total_ips_in_subnet$/),
      ({ upstream, rackwire }) => Number(rackwire) - Number(upstream) === 2,
    ),
  ),
  revisions: all(
    place(
      /^body\.((network|subnet|subnetpool|port|router|floatingip|trunk|segment|address_group|security_group|policy)(s\.\*)?\.)?revision_number$/,
    ),
    bothNumbers,
  ),
  "extension-texts": all(place(/^body\.extension(s\.\*)?\.(name|description|updated)$/), bothText),
  "more-lenient": any(
    onlyUpstreamRefuses(/^Attribute 'tags' not allowed in POST/),
    onlyRackwireShows(/^body\.rbac_policies_links$/),
    onlyUpstreamRefuses(/^Bulk operation not supported/),
    all(asking(/^GET \S+\/routers(\.json|\/)\?fields=name&name=(one|two)$/), place(/^body\.routers$/)),
    all(asking(/^GET \S+\/networks\/\S+\?unknown=/), onlyUpstreamRefuses(NOT_A_FILTER)),
    all(asking(/^PUT \S+ {"floatingip":{"description":""}}$/), onlyUpstreamRefuses(/multiple fixed IPv4/)),
    all(asking(/update_external_gateways /), onlyUpstreamRefuses(/already allocated/)),
    all(
      listing("(default-)?security-group-rules", "protocol|port_range_m\\w+"),
      onlyUpstreamRefuses(/99999/),
    ),
  ),
  "more-filters": all(
    says("upstream", NOT_A_FILTER),
    any(
      asking(/changed_since=/),
      listing("networks|ports|floatingips", "qos_policy_id"),
      listing("routers", "status"),
      listing("segments", "segmentation_id"),
      listing("bandwidth_limit_rules", "(sort_key=)?direction"),
      listing("subnetpools|address-scopes", "sort_key=shared"),
      listing("rbac-policies", "sort_key=(id|project_id|tenant_id)"),
      listing("port_forwardings", "sort_key=(external_port|external_port_range|internal_port_id)"),
      listing("security-group-rules", "sort_key=normalized_cidr"),
    ),
  ),
  text: any(
    all(asking(/\p{Extended_Pictographic}/u), onlyUpstreamRefuses(/not a valid string/)),
    all(asking(/&name=A$/), place(/^body\.\w+$/)),
  ),
  "nothing-ignored": any(
    all(asking(/^GET .*=x$/), onlyRackwireRefuses(/is not an integer/)),
    all(asking(/add_external_gateways .*\[{}\]/), onlyRackwireRefuses(/'network_id' is missing/)),
    all(asking(/remove_extraroutes /), onlyRackwireRefuses(/not a valid CIDR/)),
    onlyRackwireRefuses(
      /^Invalid input for (service_types|binding:host_id|metainfo)\. .* is not a (list|valid string)/,
    ),
    onlyRackwireRefuses(/_port_range disagree/),
    all(asking(/"subnetpool_id":"prefix_delegation"/), says("rackwire", /prefix_delegation/)),
    all(place(/^body\.floatingips?\.(\*\.)?dns_(name|domain)$/), upstreamHas("")),
    all(asking(/^POST .*"tags":/), place(/^body\.port\.tags$/)),
    all(listing("network-segment-ranges", "tags"), place(/^body\.network_segment_ranges$/)),
    all(
      listing("security-group-rules", "belongs_to_default_sg|normalized_cidr"),
      place(/^body\.security_group_rules$/),
    ),
  ),
  "unknown-marker": all(
    listing("routers|floatingips|flavors|service_profiles", "marker"),
    statuses("200", "404"),
  ),
};
