/** OVN has what the API shows, and every row is as a first sync would make it. */
import { Uplink } from "../../../agent-bridge/uplink.ts";
import { ovnTables } from "../../../src/bridges/protocol/ovn-tables.ts";
import { contents } from "../../lab/ovsdb/damage.ts";
import { fromScratch } from "../../lab/ovsdb/from-scratch.ts";

export const seeOvn = async ({ central, rackwire, site }) => ({
  rows: await central.northbound.dump(...Object.keys(ovnTables)),
  fresh: await fromScratch(new Uplink({ url: rackwire.url, token: site.config.token })),
});

const groupName = (id) => `pg_${id.replaceAll("-", "_")}`;

/** Worked out from the API alone, so that it does not rest on the code that writes the rows. */
function* factsInRecord(record) {
  for (const { id } of record.networks) yield `switch neutron-${id}`;
  for (const { id } of record.routers) yield `router neutron-${id}`;
  for (const {
    id,
    network_id,
    device_id,
    device_owner,
    mac_address,
    fixed_ips,
    security_groups,
  } of record.ports) {
    if (device_owner === "network:floatingip") continue;
    const isRouters = device_owner.startsWith("network:router_");
    const addresses = isRouters
      ? "router"
      : [mac_address, ...fixed_ips.map(({ ip_address }) => ip_address)].join(" ");
    yield `port ${id} on neutron-${network_id} with ${addresses}`;
    if (isRouters) yield `lrp-${id} on neutron-${device_id}`;
    for (const group of security_groups) yield `port ${id} in ${groupName(group)}`;
  }
  for (const { id, security_group_rules } of record["security-groups"])
    for (const rule of security_group_rules) yield `rule ${rule.id} in ${groupName(id)}`;
  for (const { floating_ip_address, fixed_ip_address } of record.floatingips)
    if (fixed_ip_address) yield `NAT from ${floating_ip_address} to ${fixed_ip_address}`;
}

function* factsInOvn(rows) {
  const byUuid = new Map(Object.values(rows).flatMap((table) => table.map((row) => [row._uuid, row])));
  const all = (uuids) => uuids.map((uuid) => byUuid.get(uuid));
  for (const { name, ports } of rows.Logical_Switch) {
    yield `switch ${name}`;
    for (const port of all(ports))
      if (port.type !== "localnet") yield `port ${port.name} on ${name} with ${port.addresses}`;
  }
  for (const { name, ports, nat } of rows.Logical_Router) {
    yield `router ${name}`;
    for (const port of all(ports)) yield `${port.name} on ${name}`;
    for (const { type, external_ip, logical_ip } of all(nat))
      if (type === "dnat_and_snat") yield `NAT from ${external_ip} to ${logical_ip}`;
  }
  for (const { name, ports, acls } of rows.Port_Group.filter((group) => group.name.startsWith("pg_"))) {
    for (const port of all(ports)) yield `port ${port.name} in ${name}`;
    for (const { external_ids } of all(acls))
      yield `rule ${external_ids["neutron:security_group_rule_id"]} in ${name}`;
  }
}

function* compare(found, wanted, source) {
  const left = [...found];
  for (const each of wanted) {
    if (left.includes(each)) left.splice(left.indexOf(each), 1);
    else yield `OVN lacks what ${source} has: ${each}`;
  }
  for (const each of left) yield `OVN has what ${source} lacks: ${each}`;
}

export function* ovn({ record, ovn: { rows, fresh } }) {
  yield* compare(factsInOvn(rows), factsInRecord(record), "the API");
  yield* compare(contents(rows), fresh, "a first sync");
}
