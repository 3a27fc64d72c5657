/** Ports, with their addresses, groups and bindings, and trunks. */
import { sql } from "drizzle-orm";
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import type { Resource } from "../../resources/resource.ts";
import { cidrHolds, cidrOf } from "../addresses/cidr.ts";
import { ipOf, keyOf } from "../addresses/ip.ts";
import * as is from "../conventions/scalars.ts";
import { hold, ipAllocations } from "../ipam/store.ts";
import { inactiveBindings } from "../port-bindings/store.ts";
import { checkPairsAreEnforced } from "../ports/address-pairs.ts";
import { checkProfile } from "../ports/binding-profile.ts";
import { mergeOptions } from "../ports/dhcp-options.ts";
import { profile, vnicType } from "../ports/input-schema.ts";
import { portCollection } from "../ports/rules.ts";
import { ports } from "../ports/store.ts";
import { groupMemberTable } from "../security-groups/member-store.ts";
import { securityGroups } from "../security-groups/store.ts";
import { subnets } from "../subnets/store.ts";
import { trunkCollection } from "../trunks/rules.ts";
import { subportTable } from "../trunks/store.ts";
import { defineKind, withFacts } from "./kind.ts";
import { id } from "./parsing.ts";
import { bindPolicies, policyOf } from "./qos-binding.ts";

const distinctBy = <Item>(item: is.Schema<Item>, ...keys: (keyof Item & string)[]) =>
  is.orEmpty(
    v.pipe(
      is.list(item),
      v.check(
        (items) => keys.every((key) => new Set(items.map((each) => each[key])).size === items.length),
        `two have the same ${keys.join(" or ")}`,
      ),
    ),
  );

const binding = v.object({
  host: v.pipe(is.string(), v.nonEmpty()),
  vnic_type: vnicType,
  profile: v.optional(profile, {}),
  vif_type: is.string(64),
  vif_details: v.optional(profile, {}),
});

const withBindings = withFacts(portCollection, {
  inactive_hosts: sql`select ifnull(group_concat(host_id, ' ' order by host_id), '') from ${inactiveBindings.table}
    where port_id = ${ports.table.uuid}`,
});

const groupsOf = (port: { security_groups?: string[] }) => port.security_groups ?? [];

export const portKind = defineKind(withBindings, {
  schemas: {
    fixed_ips: distinctBy(v.object({ subnet_id: id, ip_address: is.ip }), "ip_address"),
    // Neutron adds `active` to these, and its limit on their number is an option.
    allowed_address_pairs: is.list(v.object({ mac_address: is.mac, ip_address: is.ipOrCidr })),
    status: is.oneOf(["ACTIVE", "DOWN", "N/A"]),
    ip_allocation: is.oneOf(["immediate", "deferred", "none"]),
    security_groups: is.uniqueList(id),
    inactive_bindings: distinctBy(binding, "host"),
  },
  alsoRead: ["qos_policy_id"],
  alsoKept: ["security_groups", "qos_policy_id", "inactive_hosts"],
  settle(row) {
    if (!row.mac_address) throw invalid("It has no mac_address.");
    for (const each of [row, ...row.inactive_bindings]) checkProfile(each.profile, each.vnic_type);
    checkPairsAreEnforced(row);
    row.extra_dhcp_opts = mergeOptions([], row.extra_dhcp_opts);
    row.inactive_hosts = row.inactive_bindings
      .map(({ host }) => host)
      .sort()
      .join(" ");
  },
  needs: (row) => [
    policyOf(row),
    ...row.fixed_ips.map((ip): [Resource, string] => [subnets, ip.subnet_id]),
    ...groupsOf(row).map((group): [Resource, string] => [securityGroups, group]),
  ],
  claims: [
    {
      keys: (row) => row.fixed_ips.map((ip) => [ip.subnet_id, keyOf(ipOf(ip.ip_address)), ip.ip_address]),
      holders: (key) =>
        sql`select port_id as holder from ${ipAllocations} where subnet_id = ${key(0)} and address = ${key(1)}`,
      what: (key) => `address ${key[2]}`,
    },
  ],
  checker: (_, __, find) => (row) => {
    for (const { subnet_id, ip_address } of row.fixed_ips) {
      const subnet = find(subnets, subnet_id);
      if (
        subnet &&
        !(subnet.network_id === row.network_id && cidrHolds(cidrOf(subnet.cidr), ipOf(ip_address)))
      )
        throw invalid(`${ip_address} is not in the subnet ${subnet_id} of its network.`);
    }
  },
  afterInsert(batch, rows) {
    const members = rows.flatMap((row) => groupsOf(row).map((group) => [row.uuid, group]));
    const bindings = rows.flatMap((row) =>
      row.inactive_bindings.map(({ host, ...rest }) =>
        inactiveBindings.build({ ...rest, port_id: row.uuid, host_id: host }),
      ),
    );
    batch.write(
      ...hold(rows.flatMap((row) => row.fixed_ips.map((ip) => ({ ...ip, port_id: row.uuid })))),
      sql`insert into ${groupMemberTable} (port_id, security_group_id)
        select value ->> 0, value ->> 1 from json_each(${JSON.stringify(members)}) order by key`,
      ...inactiveBindings.insertAll(bindings),
    );
    bindPolicies(batch, "port", rows);
  },
});

const subport = v.object({
  port_id: id,
  segmentation_type: is.oneOf(["vlan"]),
  segmentation_id: is.integer(0, 4095),
});

export const trunkKind = defineKind(trunkCollection, {
  schemas: {
    status: is.oneOf(["ACTIVE", "DOWN"]),
    sub_ports: distinctBy(subport, "port_id", "segmentation_id"),
  },
  alsoKept: ["sub_ports"],
  needs: (row) => row.sub_ports.map(({ port_id }): [Resource, string] => [ports, port_id]),
  claims: [
    {
      replaces: "port_id",
      keys: (row) => [row, ...row.sub_ports].map(({ port_id }) => [port_id]),
      holders: (key) => sql`select trunk_id as holder from ${subportTable} where port_id = ${key(0)}
        union all select uuid from ${trunkCollection.resource.table} where port_id = ${key(0)}`,
      what: ([port]) => `port ${port}`,
    },
  ],
  afterInsert(batch, rows) {
    const carried = rows.flatMap((row) => row.sub_ports.map((each) => ({ ...each, trunk_id: row.uuid })));
    batch.write(sql`insert into ${subportTable} (port_id, trunk_id, segmentation_type, segmentation_id)
      select value ->> 'port_id', value ->> 'trunk_id', value ->> 'segmentation_type', value ->> 'segmentation_id'
      from json_each(${JSON.stringify(carried)})`);
  },
});
