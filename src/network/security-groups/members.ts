/** A port's security groups, and what its membership means for a group. */
import { type SQL, sql } from "drizzle-orm";
import { json } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import { type Batch, extend } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";
import { refuseAny } from "../conventions/obstacles.ts";
import * as is from "../conventions/scalars.ts";
import { isNetworkDevice } from "../ports/owners.ts";
import { portCollection } from "../ports/rules.ts";
import { type Port, ports } from "../ports/store.ts";
import { isGranted, SHARED } from "../rbac/store.ts";
import { ensureDefaultGroups, groupCollection } from "./groups.ts";
import { groupMemberTable as members } from "./member-store.ts";
import { securityGroups } from "./store.ts";

type Member = Port & { security_groups: string[] };

const PAIRS_PER_STATEMENT = 10_000;

const needsPortSecurity = () =>
  fault(
    400,
    "PortSecurityAndIPRequiredForSecurityGroups",
    "Port security must be enabled and port must have an IP address in order to use security groups.",
  );

/** Each different wish once, as `wish.value`: the port's project, and its groups. */
const wishesOf = (rows: Member[]): SQL =>
  sql`json_each(${`[${[...new Set(rows.map((row) => JSON.stringify([row.project_id, row.security_groups])))]}]`}) as wish,
    json_each(wish.value, '$[1]') as named join ${securityGroups.table} as chosen on chosen.uuid = named.value`;

async function join(batch: Batch, all: Member[]): Promise<void> {
  const rows = all.filter((row) => row.security_groups.length > 0);
  if (rows.length === 0) return;
  const { session } = batch;
  await batch.reference(
    groupCollection,
    rows.flatMap((row) => row.security_groups),
  );
  const forOthers = session.isAdmin ? [] : rows.filter((row) => row.project_id !== session.caller.projectId);
  if (forOthers.length > 0) {
    const project = sql`wish.value ->> 0`;
    await refuseAny(
      batch,
      sql`select chosen.uuid from ${wishesOf(forOthers)}
        where chosen.project_id != ${project} and not ${isGranted(sql`chosen.uuid`, project, SHARED)}`,
      ({ uuid }) => groupCollection.notFound(String(uuid), session),
    );
  }
  const inSeveral = rows.filter((row) => row.security_groups.length > 1);
  if (inSeveral.length > 0) {
    batch.refuseIf(
      sql`exists (select 1 from ${wishesOf(inSeveral)} group by wish.key having count(distinct chosen.stateful) > 1)`,
      () =>
        fault(
          409,
          "SecurityGroupConflict",
          "Error Cannot apply both stateful and stateless security groups on the same port at the same time while attempting the operation.",
        ),
    );
  }
  const pairs = rows.flatMap((row) => row.security_groups.map((group) => [row.uuid, group]));
  for (let first = 0; first < pairs.length; first += PAIRS_PER_STATEMENT) {
    batch.write(sql`insert into ${members} (port_id, security_group_id) select value ->> 0, value ->> 1
      from json_each(${JSON.stringify(pairs.slice(first, first + PAIRS_PER_STATEMENT))}) order by key`);
  }
}

function leave(batch: Batch, rows: Port[]): void {
  batch.write(
    sql`delete from ${members} where ${isAmong(
      members.port_id,
      rows.map((row) => row.uuid),
    )}`,
  );
}

export const groupsOfPorts = extend(portCollection, {
  fields: { security_groups: json<string[]>([], { input: is.orEmpty(is.uniqueList(is.uuid)) }) },
  derived: () => ({
    security_groups: sql`select json_group_array(security_group_id) from
      (select security_group_id from ${members} where port_id = ${ports.table.uuid} order by ${members.id})`,
  }),
  filters: {
    security_groups: (ids) =>
      sql`${ports.table.uuid} in (select port_id from ${members} where ${isAmong(members.security_group_id, ids)})`,
  },

  async beforeCreate({ session }, items) {
    if (items.some(({ row }) => !row.port_security_enabled && row.security_groups.length > 0)) {
      throw needsPortSecurity();
    }
    const filtered = items.map(({ row }) => row).filter((row) => !isNetworkDevice(row.device_owner));
    const defaults = await ensureDefaultGroups(
      session,
      filtered.map((row) => row.project_id),
    );
    for (const { row, given } of items) {
      const group = defaults.get(row.project_id);
      if (group && row.port_security_enabled && !given.security_groups) row.security_groups = [group];
    }
  },
  afterCreate: (batch, items) =>
    join(
      batch,
      items.map(({ row }) => row),
    ),
  async afterUpdate(batch, { before, row, given }) {
    if (!row.port_security_enabled && row.security_groups.length > 0) {
      if (given.security_groups) throw needsPortSecurity();
      throw fault(
        409,
        "PortSecurityPortHasSecurityGroup",
        "Port has security group associated. Cannot disable port security or IP address until security group is removed.",
      );
    }
    if (String(row.security_groups.toSorted()) === String(before.security_groups.toSorted())) return;
    leave(batch, [row]);
    await join(batch, [row]);
  },
  beforeDelete: leave,
});

const refuseIfJoined = (batch: Batch, groups: string[]) =>
  refuseAny(
    batch,
    sql`select security_group_id as id from ${members} where ${isAmong(members.security_group_id, groups)}`,
    ({ id }) => fault(409, "SecurityGroupInUse", `Security Group ${id} in use.`),
  );

export const portsOfGroups = extend(groupCollection, {
  usedBy: (id) =>
    sql`select project_id from ${ports.table} where uuid in (select port_id from ${members} where security_group_id = ${id})`,
  async beforeUpdate(batch, { before, row }) {
    if (row.stateful !== before.stateful) await refuseIfJoined(batch, [row.uuid]);
  },
  beforeDelete: (batch, groups) =>
    refuseIfJoined(
      batch,
      groups.map((group) => group.uuid),
    ),
});
