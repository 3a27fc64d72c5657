/** The OpenAPI description of the network API: its collections', and a table of the rest. */
import { inputOf } from "../openapi/conversion.ts";
import { created, done, type Operation, ok, refused } from "../openapi/operation.ts";
import * as s from "../openapi/shapes.ts";
import { agentCollection } from "./agents/rules.ts";
import type { Collection, Registry } from "./conventions/definition.ts";
import { CollectionDescription, fields, link } from "./conventions/description.ts";
import * as is from "./conventions/scalars.ts";
import { bindingChange, bindingCreation, FILTERS } from "./port-bindings/rules.ts";
import { aliasCreationRoutes } from "./qos/policy-rules.ts";
import { gatewayList, routeList } from "./routers/input-schema.ts";
import { routerCollection } from "./routers/rules.ts";
import { ruleCollection } from "./security-groups/group-rules.ts";
import { HIGHEST_QUOTA, QUOTA_NAMES } from "./settings-schema.ts";
import { shownAttributes, subports } from "./shown-schema.ts";
import { prefixList } from "./subnetpools/store.ts";
import { subportList } from "./trunks/subport-schema.ts";

type Table = Record<string, Operation>;

const strings = (names: string) => s.each(names, s.text);
const under = (key: string, schema: s.Schema) => s.object({ [key]: schema });

/** By the collection's member. */
function actionsOf({ item, member }: CollectionDescription): Record<string, Table> {
  const addresses = { body: under("addresses", s.texts) };
  const prefixes = [under("prefixes", s.texts), { body: under("prefixes", inputOf(prefixList)) }] as const;
  const routes = { body: under("router", under("routes", inputOf(routeList))) };
  const gateways = { body: under("router", s.some({ external_gateways: inputOf(gatewayList) })) };
  const trunked = { body: under("sub_ports", inputOf(subportList)) };
  const attachment = [
    s.named(
      "RouterInterface",
      s.object({
        ...strings("id project_id port_id network_id"),
        subnet_id: s.orNull(s.text),
        subnet_ids: s.texts,
      }),
    ),
    { body: s.either(under("subnet_id", s.uuid), under("port_id", s.uuid)) },
  ] as const;
  return {
    address_group: {
      "PUT add_addresses": ok("Add an address group's addresses", member, addresses),
      "PUT remove_addresses": ok("Remove an address group's addresses", member, addresses),
    },
    subnetpool: {
      "PUT add_prefixes": ok("Add a subnetpool's prefixes", ...prefixes),
      "PUT remove_prefixes": ok("Remove a subnetpool's prefixes", ...prefixes),
      "PUT onboard_network_subnets": ok("Onboard a network's subnets", s.list(s.object(strings("id cidr"))), {
        body: under("network_id", s.text),
      }),
    },
    trunk: {
      "GET get_subports": ok("List a trunk's subports", under("sub_ports", subports)),
      "PUT add_subports": ok("Add a trunk's subports", item, trunked),
      "PUT remove_subports": ok("Remove a trunk's subports", item, trunked),
    },
    router: {
      "PUT add_extraroutes": ok("Add a router's routes", member, routes),
      "PUT remove_extraroutes": ok("Remove a router's routes", member, routes),
      "PUT add_external_gateways": ok("Add a router's gateways", member, gateways),
      "PUT update_external_gateways": ok("Replace a router's gateways", member, gateways),
      "PUT remove_external_gateways": ok("Remove a router's gateways", member, gateways),
      "PUT add_router_interface": ok("Add a router's interface", ...attachment),
      "PUT remove_router_interface": ok("Remove a router's interface", ...attachment),
    },
  };
}

function quotas(): Table {
  const limits = s.named("Quota", s.object(s.each(QUOTA_NAMES, s.integer)));
  const use = s.named("QuotaUse", s.object(s.each("limit used reserved", s.integer)));
  const wanted = s.some({
    ...s.each(QUOTA_NAMES, inputOf(is.integer(-1, HIGHEST_QUOTA))),
    force: s.flag,
    check_limit: s.flag,
  });
  return {
    "GET /quotas": ok(
      "List quotas",
      under("quotas", s.list(s.extended(limits, strings("project_id tenant_id")))),
    ),
    "GET /quotas/project": ok("Show the caller's project", under("project", under("project_id", s.text))),
    "GET /quotas/tenant": ok("Show the caller's tenant", under("tenant", under("tenant_id", s.text))),
    "GET /quotas/:id": ok("Show a project's quota", under("quota", limits)),
    "GET /quotas/:id/default": ok("Show the default quota", under("quota", limits)),
    "GET /quotas/:id/details": ok(
      "Show a project's quota use",
      under("quota", s.object(s.each(QUOTA_NAMES, use))),
    ),
    "PUT /quotas/:id": ok("Update a project's quota", under("quota", limits), {
      body: under("quota", s.closed(wanted)),
    }),
    "DELETE /quotas/:id": done("Reset a project's quota"),
  };
}

function bindings(): Table {
  const ALL = "/ports/:parent/bindings";
  const binding = s.named(
    "PortBinding",
    s.some({ ...strings("host status vnic_type vif_type"), ...s.each("profile vif_details", s.dictionary) }),
  );
  const one = under("binding", binding);
  return {
    [`GET ${ALL}`]: ok("List a port's bindings", under("bindings", s.list(binding)), {
      query: s.some({ ...s.each(FILTERS, s.texts), fields }),
    }),
    [`POST ${ALL}`]: created("Create a port's binding", one, {
      body: under("binding", inputOf(bindingCreation)),
    }),
    [`GET ${ALL}/:id`]: ok("Show a port's binding", one, { query: s.some({ fields }) }),
    [`PUT ${ALL}/:id`]: ok("Update a port's binding", one, {
      body: under("binding", inputOf(bindingChange)),
    }),
    [`DELETE ${ALL}/:id`]: done("Delete a port's binding"),
    [`PUT ${ALL}/:id/activate`]: ok("Activate a port's binding", binding),
  };
}

function scheduling(agent: s.Schema, routers: CollectionDescription): Table {
  const [HOSTED, DHCP] = ["/agents/:agent/l3-routers", "/agents/:agent/dhcp-networks"];
  const NO_DHCP = "Every chassis answers DHCP itself, so there are no DHCP agents.";
  const priority = { ha_chassis_priority: s.orNull(s.integer) };
  return {
    "POST /agents": refused("Create an agent", "Agents are what OVN reports."),
    [`GET ${DHCP}`]: refused("List a DHCP agent's networks", NO_DHCP),
    [`POST ${DHCP}`]: refused("Add a DHCP agent's network", NO_DHCP),
    [`DELETE ${DHCP}/:id`]: refused("Remove a DHCP agent's network", NO_DHCP),
    "GET /networks/:id/dhcp-agents": ok("List a network's DHCP agents", under("agents", s.list(agent)), {
      description: NO_DHCP,
    }),
    "GET /routers/:id/l3-agents": ok(
      "List a router's agents",
      under("agents", s.list(s.extended(agent, { ha_chassis_priority: s.integer }))),
    ),
    [`GET ${HOSTED}`]: routers.list("List an agent's routers"),
    [`POST ${HOSTED}`]: created("Add an agent's router", s.nothing, {
      body: s.object({ router_id: s.text }, priority),
    }),
    [`PUT ${HOSTED}/:id`]: ok("Update an agent's router", s.nothing, { body: s.some(priority) }),
    [`DELETE ${HOSTED}/:id`]: done("Remove an agent's router"),
  };
}

function computedList(plural: string, item: s.Properties, filters: s.Properties = {}): Operation {
  const query = s.some({ ...filters, fields });
  return ok(`List ${plural.replaceAll("_", " ")}`, under(plural, s.list(s.some(item))), { query });
}

function others(): Table {
  const PROFILES = "/flavors/:flavor/service-profiles";
  const extension = s.named(
    "Extension",
    s.object({ ...strings("name alias description updated"), links: s.list(link) }),
  );
  const profile = under("service_profile", under("id", s.text));
  const zone = strings("name resource state");
  const provider = { ...strings("service_type name"), default: s.flag };
  const parameter = s.object({
    parameter_name: s.text,
    parameter_type: s.among(["range", "choices"]),
    parameter_values: s.either(s.object(s.each("start end", s.integer)), s.texts, s.list(s.integer)),
  });
  const driver = s.object({ name: s.text, supported_parameters: s.list(parameter) });
  const topology = s.object(strings("id project_id"), strings("tenant_id"));
  const aliases = aliasCreationRoutes.map(({ path }) => [
    `POST ${path}`,
    refused(
      `Create an ${path.slice("/qos/".length, -1).replaceAll("-", " ")}`,
      "A rule is made under its policy.",
    ),
  ]);
  return {
    ...Object.fromEntries(aliases),
    "GET /extensions": ok("List extensions", under("extensions", s.list(extension))),
    "GET /extensions/:alias": ok("Show an extension", under("extension", extension)),
    "GET /availability-zones": computedList("availability_zones", zone, s.mapValues(zone, s.list)),
    "GET /service-providers": computedList("service_providers", provider, s.mapValues(provider, s.list)),
    "GET /log/loggable-resources": computedList("loggable_resources", strings("type")),
    "GET /floatingip-pools": computedList("floatingip_pools", {
      ...strings("subnet_id subnet_name network_id cidr"),
      ...s.each("project_id tenant_id", s.orNull(s.text)),
    }),
    "GET /qos/rule-types": computedList(
      "rule_types",
      strings("type"),
      s.each("all_supported all_rules", s.flag),
    ),
    "GET /qos/rule-types/:type": ok(
      "Show a rule type",
      under("rule_type", s.object({ type: s.text, drivers: s.list(driver) })),
    ),
    [`POST ${PROFILES}`]: created("Add a flavor's service profile", profile, { body: profile }),
    [`GET ${PROFILES}/:id`]: ok("Show a flavor's service profile", profile),
    [`DELETE ${PROFILES}/:id`]: done("Remove a flavor's service profile"),
    "GET /flavors/:flavor/next-providers/:id": ok(
      "Show a flavor's next provider",
      under("next_provider", s.object(strings("provider driver"))),
    ),
    "GET /auto-allocated-topology/:id": ok(
      "Allocate a project's topology",
      under("auto_allocated_topology", topology),
      {
        description: "The first call builds a network and a router for the project.",
        query: s.some({ fields: s.noted("Only checks that it could.", s.among(["dry-run"])) }),
      },
    ),
    "DELETE /auto-allocated-topology/:id": done("Delete a project's topology"),
  };
}

/** By method, and by path below `/v2.0` in its spelling with dashes. */
export function resourceOperations(registry: Registry): Table {
  const shown = shownAttributes(new CollectionDescription(registry, ruleCollection).item);
  const describe = (of: Collection) => new CollectionDescription(registry, of, shown[of.member]);
  const standard = registry.collections.flatMap((of) => {
    const described = describe(of);
    return described.operations(actionsOf(described)[of.member]);
  });
  return {
    ...Object.fromEntries(standard),
    ...quotas(),
    ...bindings(),
    ...scheduling(describe(agentCollection).item, describe(routerCollection)),
    ...others(),
  };
}

export const versionOperations = (): Table => ({
  "GET /": ok(
    "List versions",
    under("versions", s.list(s.object({ ...strings("id status"), links: s.list(link) }))),
  ),
  "GET /v2.0": ok(
    "List core resources",
    under("resources", s.list(s.object({ ...strings("name collection"), links: s.list(link) }))),
  ),
});
