/** What the tests of bare metal networking share. */
import { randomBytes } from "node:crypto";

export const newMac = () => `02${randomBytes(5).toString("hex").replace(/../g, ":$&")}`;

export const link = (port_id) => ({ switch_id: "0a:00:00:00:00:01", port_id });

/** A VLAN on the physical network `public`, with a subnet for each further argument. */
export async function vlan(client, fields = {}, ...subnets) {
  const provider = { "provider:network_type": "vlan", "provider:physical_network": "public" };
  const network = await client.create("networks", { ...provider, ...fields });
  for (const subnet of subnets) {
    const ip_version = subnet.cidr.includes(":") ? 6 : 4;
    await client.create("subnets", { network_id: network.id, ip_version, ...subnet });
  }
  return network;
}

export const vifClient = (rackwire, options = {}) => ({
  attach: (node, { id }, more = {}) =>
    rackwire.request("POST", `/v1/nodes/${node.uuid}/vifs`, { id, ...more }, options),
  detach: (node, { id }) =>
    rackwire.request("DELETE", `/v1/nodes/${node.uuid}/vifs/${id}`, undefined, options),
  list: async (node) => (await rackwire.ok("GET", `/v1/nodes/${node.uuid}/vifs`)).vifs.map(({ id }) => id),
});
