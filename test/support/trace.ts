/** Asks for traces, and makes the ports and rules that they are about. */
import { join, subnetOf } from "./routing.ts";

const tracePath = (from, query) =>
  `/rackwire/v1/network/ports/${from.id}/trace?${new URLSearchParams(query)}`;

/** A network client's trace. Its requests are relative to `/v2.0`. */
export async function traceAs(client, from, destination, query = {}) {
  const answer = await client.request("GET", `..${tracePath(from, { destination, ...query })}`);
  if (answer.status !== 200) throw new Error(`The trace failed: ${answer.status} ${answer.error}`);
  return answer.body;
}

export const addressOf = (port, version = 4) =>
  port.fixed_ips.map((ip) => ip.ip_address).find((address) => address.includes(":") === (version === 6));

/** For a subnet of 10.0.0.0/24: keeps the addresses that are picked at random clear of those that tests name. */
export const NARROW_POOL = { allocation_pools: [{ start: "10.0.0.100", end: "10.0.0.119" }] };

export const portOn = (client, subnet, fields = {}) =>
  client.create("ports", { network_id: subnet.network_id, ...fields });

export const allow = (client, group, fields = {}) =>
  client.create("security-group-rules", { security_group_id: group.id, direction: "ingress", ...fields });

/** A group that lets everything in and out. */
export async function openGroup(client) {
  const group = await client.create("security-groups");
  for (const ethertype of ["IPv4", "IPv6"]) await allow(client, group, { ethertype });
  return group;
}

/** A router, with an interface on a new network for each CIDR. */
export async function routerOver(client, cidrs, fields = {}) {
  const router = await client.create("routers", fields);
  const subnets = [];
  for (const cidr of cidrs) {
    const subnet = await subnetOf(client, cidr);
    await client.ok(...join(router, { subnet_id: subnet.id }));
    subnets.push(subnet);
  }
  return { router, subnets };
}
