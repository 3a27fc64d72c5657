/** Nothing is given out twice. This holds at every moment, not only at the end. */
import { HOST_MEMORY } from "../installation.ts";

function* claims({ record: { networks, ports, allocations, guests }, hosts }) {
  for (const network of networks) {
    const [type, id] = [network["provider:network_type"], network["provider:segmentation_id"]];
    if (id) yield [`The ${type} segment ${id}`, network.id];
  }
  for (const { id, network_id, mac_address, fixed_ips } of ports) {
    yield [`The MAC address ${mac_address} of ${network_id}`, id];
    for (const { subnet_id, ip_address } of fixed_ips)
      yield [`The address ${ip_address} of ${subnet_id}`, id];
  }
  for (const { name, node_uuid } of allocations) if (node_uuid) yield [`The node ${node_uuid}`, name];
  for (const guest of guests) for (const disk of guest["disk.uuids"]) yield [`The disk ${disk}`, guest.name];
  for (const { uuid, host, state } of hosts.guests)
    if (state === "running") yield [`The guest ${uuid}`, host];
}

export function* unique(evidence) {
  const holders = new Map();
  for (const [what, holder] of claims(evidence)) {
    if (holders.has(what)) yield `${what} is with both ${holders.get(what)} and ${holder}.`;
    holders.set(what, holder);
  }
  const used = {};
  for (const { host, memory } of evidence.hosts.guests) used[host] = (used[host] ?? 0) + memory;
  for (const [host, memory] of Object.entries(used))
    if (memory > HOST_MEMORY) yield `The guests of ${host} have ${memory} MiB of its ${HOST_MEMORY}.`;
}
