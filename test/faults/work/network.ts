/** Clients of the network API, who share subnets that are too small for them all. */
import { NOTICE_BOARD } from "./kinds.ts";

const FULL = /IpAddressGenerationFailure|ExternalIpAddressExhausted/;
const QUOTAS = ["network", "subnet", "port", "router", "floatingip", "security_group", "security_group_rule"];

const pathOf = (kind) => `/v2.0/${kind.replaceAll("_", "-")}s`;

/** Gives the new thing's view, unless its subnet is full. */
export async function create(client, kind, body, { name = client.newName(), fields = {} } = {}) {
  const request = ["POST", pathOf(kind), { [kind]: { ...body, description: name } }];
  return (
    await client.write({ operation: `create ${kind}`, kind, name, request, fields, mayBeRefused: FULL })
  )?.[0];
}

const update = (client, kind, { id, name }, body, fields = body) =>
  client.write({
    operation: `update ${kind}`,
    kind,
    name,
    request: ["PUT", `${pathOf(kind)}/${id}`, { [kind]: body }],
    fields,
  });

export const remove = (client, kind, { id, name }, fields = null) =>
  client.write({
    operation: `delete ${kind}`,
    kind,
    name,
    request: ["DELETE", `${pathOf(kind)}/${id}`],
    fields,
  });

async function createNetwork(client, cidr, body = {}, { name = undefined, pools = undefined } = {}) {
  const network = await create(client, "network", body, { name });
  const fields = { network_id: network.id, cidr };
  return {
    network,
    subnet: await create(client, "subnet", { ...fields, ip_version: 4, allocation_pools: pools }, { fields }),
  };
}

const plug = (client, verb, router, subnet) =>
  client.write({
    ...{ operation: `${verb} router interface`, kind: "interface", name: subnet.network_id },
    request: ["PUT", `/v2.0/routers/${router.id}/${verb}_router_interface`, { subnet_id: subnet.id }],
    fields: verb === "add" ? { device_id: router.id } : null,
  });

function createRule(client, group, remote) {
  const port = client.random.between(1, 65_535);
  const fields = { security_group_id: group.id, port_range_min: port };
  const body = {
    ...fields,
    port_range_max: port,
    direction: "ingress",
    protocol: "tcp",
    remote_group_id: remote.id,
  };
  return create(client, "security_group_rule", body, { fields });
}

const createRouter = (client, outside) =>
  create(client, "router", { external_gateway_info: { network_id: outside.id } });

async function createFloatingIp(client, outside, port) {
  const made = await create(
    client,
    "floatingip",
    { floating_network_id: outside.id },
    { fields: { port_id: null } },
  );
  if (made) await update(client, "floatingip", made, { port_id: port.id });
  return made;
}

/** What all clients use, and some things that only have to last through the run. */
export async function setUpNetworks(client) {
  const physical = (type) => ({ "provider:network_type": type, "provider:physical_network": "public" });
  const outside = (
    await createNetwork(client, "192.0.2.0/29", { ...physical("flat"), "router:external": true })
  ).network;
  const { project_id } = (await client.run.api.read(`/v2.0/networks/${outside.id}`)).network;
  const quota = Object.fromEntries(QUOTAS.map((kind) => [kind, -1]));
  await client.run.api.read(`/v2.0/quotas/${project_id}`, "PUT", { quota });
  const { network: tenant, subnet } = await createNetwork(
    client,
    "10.1.0.0/24",
    { name: "tenant" },
    { name: NOTICE_BOARD, pools: [{ start: "10.1.0.2", end: "10.1.0.17" }] },
  );
  const { network: wire } = await createNetwork(client, "10.2.0.0/27", {
    ...physical("vlan"),
    "provider:segmentation_id": 100,
  });
  await plug(client, "add", await createRouter(client, outside), subnet);
  const group = await create(client, "security_group", { name: "shared" });
  await createRule(client, group, group);
  const port = await create(client, "port", { network_id: tenant.id, security_groups: [group.id] });
  await createFloatingIp(client, outside, port);
  return { outside, tenant, wire, group };
}

async function usePort(client) {
  const { outside, tenant, group } = client.run.shared;
  const fields = { network_id: tenant.id, security_groups: [group.id] };
  const port = await create(client, "port", fields, { fields });
  if (!port) return;
  const own = await create(client, "security_group", { name: "own" });
  const rule = await createRule(client, group, own);
  await update(
    client,
    "port",
    port,
    { name: "moved", security_groups: [own.id] },
    { label: "moved", security_groups: [own.id] },
  );
  const floatingIp = await createFloatingIp(client, outside, port);
  await remove(client, "security_group_rule", rule);
  if (floatingIp) await remove(client, "floatingip", floatingIp);
  await remove(client, "port", port);
  await remove(client, "security_group", own);
}

async function usePortsInBulk(client) {
  const name = client.newName();
  const fields = { network_id: client.run.shared.tenant.id };
  const count = client.random.between(2, 4);
  const request = ["POST", "/v2.0/ports", { ports: Array(count).fill({ ...fields, description: name }) }];
  const made = await client.write({
    operation: "create ports in bulk",
    kind: "port",
    name,
    request,
    fields,
    count,
    mayBeRefused: FULL,
  });
  for (const port of made ?? [])
    await remove(client, "port", port, (views) => views.filter(({ id }) => id !== port.id));
}

async function useRouter(client) {
  const { network, subnet } = await createNetwork(client, "10.3.0.0/29");
  const router = await createRouter(client, client.run.shared.outside);
  if (router) {
    await plug(client, "add", router, subnet);
    await update(client, "network", network, { name: "routed" }, { label: "routed" });
    await plug(client, "remove", router, subnet);
    await remove(client, "router", router);
  }
  await remove(client, "subnet", subnet);
  await remove(client, "network", network);
}

async function useTag(client) {
  const name = client.newName();
  const path = `/v2.0/networks/${client.run.shared.tenant.id}/tags/${name}`;
  await client.write({ operation: "tag network", kind: "tag", name, request: ["PUT", path], fields: {} });
  await client.write({
    operation: "untag network",
    kind: "tag",
    name,
    request: ["DELETE", path],
    fields: null,
  });
}

export const networkStories = [usePort, usePortsInBulk, useRouter, useTag];
