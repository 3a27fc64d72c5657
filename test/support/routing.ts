/** Networks around a router, for tests of the network API. */
import { join as joinPath } from "node:path";
import { Miniflare } from "miniflare";

let lastOutside = 0;

export async function subnetOf(client, cidr, fields = {}, network = undefined) {
  const network_id = network ?? (await client.create("networks")).id;
  return client.create("subnets", { network_id, cidr, ip_version: cidr.includes(":") ? 6 : 4, ...fields });
}

/** A subnet of a new external network, which overlaps no other. */
export async function outsideSubnet(admin, fields = {}) {
  const { id } = await admin.create("networks", { "router:external": true, ...fields });
  return subnetOf(admin, `172.16.${++lastOutside}.0/24`, { enable_dhcp: false }, id);
}

export const join = (router, named) => ["PUT", `routers/${router.id}/add_router_interface`, named];
export const part = (router, named) => ["PUT", `routers/${router.id}/remove_router_interface`, named];

/** A router that joins a new subnet to the external network, and a port on that subnet. */
export async function routedSubnet(client, outside, cidr = "10.0.0.0/24") {
  const subnet = await subnetOf(client, cidr);
  const router = await client.create("routers", {
    external_gateway_info: { network_id: outside.network_id },
  });
  await client.ok(...join(router, { subnet_id: subnet.id }));
  const newPort = (fields = {}) => client.create("ports", { network_id: subnet.network_id, ...fields });
  return { subnet, router, port: await newPort(), newPort };
}

/** The statuses of requests that are sent at once, in rising order. */
export const raceOf = async (client, requests) =>
  (await Promise.all(requests.map((request) => client.request(...request))))
    .map(({ status }) => status)
    .sort();

/** The API cannot make an agent, so the rows are written while the server is down. */
export async function addChassis(rackwire) {
  await rackwire.kill("SIGTERM");
  const defaultPersistRoot = joinPath(rackwire.state, "data");
  const runtime = new Miniflare({
    modules: true,
    script: "export default {}",
    d1Databases: ["DB"],
    cf: false,
    defaultPersistRoot,
  });
  const insert = `insert into network_agents (uuid, agent_type, zones, physical_networks, alive, heartbeat_timestamp) values
      ('a', 'OVN Controller Gateway agent', '["east","west"]', '["public"]', 1, 1000),
      ('b', 'OVN Controller Gateway agent', '["east"]', '["public"]', 1, 1000),
      ('far', 'OVN Controller Gateway agent', '["east"]', '[]', 1, 1000),
      ('compute', 'OVN Controller agent', '["north"]', '["public"]', 0, 1000)`;
  await (await runtime.getD1Database("DB")).prepare(insert).run();
  await runtime.dispose();
  await rackwire.start();
}
