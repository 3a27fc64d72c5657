/** The record as one caller may see it. A trace reads only through this, so it can tell of nothing else. */
import { and, eq, type SQL, sql } from "drizzle-orm";
import type { Query } from "../../db/database.ts";
import { isAmong } from "../../resources/page.ts";
import { addressGroupCollection } from "../address-groups/rules.ts";
import { agents } from "../agents/store.ts";
import { readable, targetOf } from "../conventions/authorising.ts";
import type { Collection, Session, Stored } from "../conventions/definition.ts";
import { column, visibleTo } from "../conventions/reading.ts";
import { floatingIpCollection } from "../floating-ips/rules.ts";
import { floatingIps } from "../floating-ips/store.ts";
import { ipAllocations } from "../ipam/store.ts";
import { networkCollection } from "../networks/rules.ts";
import { portForwardingCollection } from "../port-forwardings/rules.ts";
import { portForwardings } from "../port-forwardings/store.ts";
import { portCollection } from "../ports/rules.ts";
import { type Port, ports } from "../ports/store.ts";
import { rbacPolicies } from "../rbac/store.ts";
import { routerCollection } from "../routers/rules.ts";
import { routerChassis, routerPorts, routers } from "../routers/store.ts";
import { groupCollection } from "../security-groups/groups.ts";
import { groupMemberTable } from "../security-groups/member-store.ts";
import { securityGroupRules, securityGroups } from "../security-groups/store.ts";
import { segments } from "../segments/store.ts";
import { subnetCollection } from "../subnets/rules.ts";
import { subnets } from "../subnets/store.ts";

const exists = (rows: SQL): Query<boolean> => ({
  statement: sql`select exists (${rows}) as found`,
  decode: ([row]) => row?.found === 1,
});

const texts = (rows: SQL): Query<string[]> => ({
  statement: rows,
  decode: (found) => found.map((row) => String(Object.values(row)[0])),
});

const holdersOf = (address: string) =>
  sql`select port_id from ${ipAllocations} where ${ipAllocations.ip_address} = ${address}`;

const physicalSegmentOf = (networkId: string) =>
  exists(
    sql`select 1 from ${segments.table} where network_id = ${networkId} and physical_network is not null`,
  );

/** Enough for a router, the network behind it and both ends. */
const STATEMENTS_FOR_A_HOP = 60;

function remembered<Args extends unknown[], Result>(read: (...args: Args) => Result) {
  const known = new Map<string, Result>();
  return (...args: Args): Result => {
    const key = JSON.stringify(args);
    const result = known.get(key) ?? read(...args);
    known.set(key, result);
    return result;
  };
}

export class Sight {
  constructor(private readonly session: Session) {
    // Equal paths share most of their hops.
    this.subnetsOf = remembered(this.subnetsOf.bind(this));
    this.isPhysical = remembered(this.isPhysical.bind(this));
    this.neighbour = remembered(this.neighbour.bind(this));
    this.portsWithPairs = remembered(this.portsWithPairs.bind(this));
    this.router = remembered(this.router.bind(this));
    this.filter = remembered(this.filter.bind(this));
  }

  get isSpent(): boolean {
    return this.session.db.remaining < STATEMENTS_FOR_A_HOP;
  }

  /** Whether SNAT covers sources behind other routers. */
  get hasIndirectSnat(): boolean {
    return this.session.settings.ovn_router_indirect_snat;
  }

  #seen(of: Collection, where: SQL | undefined): SQL | undefined {
    return and(where, visibleTo(this.session, of), readable(this.session, of));
  }

  #all<Row extends Stored>(of: Collection<Row>, where: SQL | undefined): Query<Row[]> {
    // A collection's rows are those of its resource.
    return of.resource.all(this.#seen(of, where)) as Query<unknown> as Query<Row[]>;
  }

  #ids(of: Collection, where: SQL | undefined): SQL {
    return sql`select ${column(of, "uuid")} from ${of.resource.table} where ${this.#seen(of, where)}`;
  }

  async port(id: string) {
    return (await this.session.db.get(this.#all(portCollection, eq(ports.table.uuid, id))))[0];
  }

  showsBinding(port: Port): boolean {
    const target = targetOf(this.session, portCollection, port);
    return ["vif_type", "host_id"].every((name) =>
      this.session.access.allows(`get_port:binding:${name}`, target),
    );
  }

  subnetsOf(networkId: string) {
    return this.session.db.get(this.#all(subnetCollection, eq(subnets.table.network_id, networkId)));
  }

  isPhysical(networkId: string) {
    return this.session.db.get(physicalSegmentOf(networkId));
  }

  /** A network, and what has the address on it. A router or a floating IP shows addresses whose ports are hidden. */
  async neighbour(networkId: string, address: string) {
    const { db, seesAll, caller } = this.session;
    const holding = sql`select uuid from ${ports.table}
      where uuid in (${holdersOf(address)}) and +network_id = ${networkId}`;
    const attached = sql`select router_id from ${routerPorts} where port_id in (${holding})`;
    const [[network], isPhysical, isHeld, [port], [router], [floatingIp]] = await db.read(
      this.#all(networkCollection, eq(column(networkCollection, "uuid"), networkId)),
      physicalSegmentOf(networkId),
      exists(holding),
      this.#all(portCollection, sql`${ports.table.uuid} in (${holding})`),
      this.#all(routerCollection, sql`${routers.table.uuid} in (${attached})`),
      this.#all(floatingIpCollection, sql`${floatingIps.table.floating_port_id} in (${holding})`),
    );
    // Only to one who sees all of a network's ports may a free address look different from a stranger's.
    const isFree = !isHeld && (seesAll || network?.project_id === caller.projectId);
    return { network, port, router, floatingIp, isFree, isPhysical };
  }

  portsWithPairs(networkId: string) {
    const where = sql`${ports.table.network_id} = ${networkId} and ${ports.table.allowed_address_pairs} != '[]'`;
    return this.session.db.get(this.#all(portCollection, where));
  }

  /** A router, its ports with its gateways in their order, and what it translates of these addresses. */
  async router(id: string, addresses: string[]) {
    const own = sql`select port_id from ${routerPorts} where router_id = ${id}`;
    const isJoined = sql`uuid in (select subnet_id from ${ipAllocations} where port_id in (${own}))`;
    const { table } = floatingIps;
    const translating = and(
      eq(table.router_id, id),
      sql`(${isAmong(table.floating_ip_address, addresses)} or ${isAmong(table.fixed_ip_address, addresses)})`,
    );
    const [[router], links, gatewayIds, joined, seenSubnetIds, floating, forwardings, hasChassis] =
      await this.session.db.read(
        this.#all(routerCollection, eq(routers.table.uuid, id)),
        ports.all(sql`uuid in (${own})`),
        texts(sql`${own} and gateway is not null order by gateway`),
        subnets.all(isJoined),
        texts(this.#ids(subnetCollection, isJoined)),
        this.#all(floatingIpCollection, translating),
        this.#all(
          portForwardingCollection,
          sql`${portForwardings.table.floatingip_id} in (${this.#ids(floatingIpCollection, translating)})`,
        ),
        exists(
          sql`select 1 from ${routerChassis} join ${agents.table} on uuid = agent_id where router_id = ${id} and alive`,
        ),
      );
    return (
      router && {
        router,
        links,
        gatewayIds,
        subnets: joined,
        seenSubnetIds,
        floating,
        forwardings,
        hasChassis,
      }
    );
  }

  /** A port's security groups and their rules, and what is known of the groups that those name. */
  async filter(portId: string, remoteAddress: string) {
    const { db, seesAll, caller } = this.session;
    const memberships = sql`select security_group_id from ${groupMemberTable} where port_id = ${portId}`;
    const isJoined = sql`${securityGroups.table.uuid} in (${memberships})`;
    const inForce = sql`security_group_id in (${this.#ids(groupCollection, isJoined)})`;
    const named = (field: string) =>
      sql`select ${sql.raw(field)} from ${securityGroupRules.table} where ${inForce}`;
    const remotePorts = this.#ids(portCollection, sql`${ports.table.uuid} in (${holdersOf(remoteAddress)})`);
    const [groupIds, groups, rules, addressGroups, groupsOfRemote, fullySeenGroups] = await db.read(
      texts(memberships),
      this.#all(groupCollection, isJoined),
      securityGroupRules.all(inForce),
      this.#all(addressGroupCollection, sql`uuid in (${named("remote_address_group_id")})`),
      texts(sql`select security_group_id from ${groupMemberTable} where port_id in (${remotePorts})`),
      texts(sql`select uuid from ${securityGroups.table} as remote where uuid in (${named("remote_group_id")})
        and (${seesAll ? 1 : 0} or project_id = ${caller.projectId}
          and not exists (select 1 from ${rbacPolicies.table} where object_id = remote.uuid))`),
    );
    const hasHiddenGroups = groups.length < groupIds.length;
    return { groups, hasHiddenGroups, rules, addressGroups, groupsOfRemote, fullySeenGroups };
  }
}

export type Filter = Awaited<ReturnType<Sight["filter"]>>;
export type Wiring = NonNullable<Awaited<ReturnType<Sight["router"]>>>;
