/** Networks around a router, for tests of the network API. */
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
