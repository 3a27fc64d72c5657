/** A port group is a bond of some of a node's ports. They all share its physical network. */

import { and, eq, isNotNull, or, type SQL, sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import { conflict, invalid } from "../../errors.ts";
import type { Collection, Edit, OwnOf } from "../conventions/collection.ts";
import { links as linkList } from "../conventions/description.ts";
import {
  followNode,
  isRewirable,
  listedNode,
  ofNodes,
  placementFilters,
  REWIRABLE_STATES,
  refuseDuringInspection,
} from "../conventions/node-children.ts";
import { isLogicalName } from "../conventions/scalars.ts";
import { links } from "../conventions/view.ts";
import { followGroup, releaseGroup } from "../networking/consequences.ts";
import type { Node } from "../nodes/store.ts";
import { ports } from "../ports/store.ts";
import { type Portgroup, portgroups } from "./store.ts";

type Own = OwnOf<typeof portgroups>;

export const PORTGROUP_LISTS_SINCE = 24;
const SHARD_FILTER_SINCE = 106;

const names = {
  resource: portgroups,
  path: "portgroups",
  noun: "Portgroup",
  subject: "portgroup",
  policy: "baremetal:portgroup",
};
const custody = ofNodes(names);

export const inGroup = ({ uuid }: Portgroup) => eq(ports.table.portgroup_uuid, uuid);

/** Whether a change must leave a bond that forbids it without ports that work alone. `noop` wires nothing. */
export const enforcesBonding = (node: Node): boolean => node.network_interface !== "noop";

/** Says whether the group has such a port, and makes the change depend on that answer. */
export async function hasMember(
  { call, writes }: Pick<Edit<Own, Node>, "call" | "writes">,
  group: Portgroup,
  where?: SQL,
): Promise<boolean> {
  const member = and(inGroup(group), where);
  const found = (await call.db.get(ports.one(member))) !== undefined;
  writes.push(guard(sql`exists (select 1 from ${ports.table} where ${member}) = ${Number(found)}`));
  return found;
}

async function checkMove(edit: Edit<Own, Node>): Promise<void> {
  const refusal = `Portgroup ${edit.row.uuid} can not be associated with node ${edit.holder.uuid}`;
  if (!isRewirable(edit.holder)) {
    throw conflict(
      `${refusal} unless the node is in one of the states ${REWIRABLE_STATES.join(", ")}, or in maintenance mode.`,
    );
  }
  if (await hasMember(edit, edit.row))
    throw invalid(`${refusal} because there are ports associated with this portgroup.`);
}

async function checkUpdate(edit: Edit<Own, Node>): Promise<void> {
  const { call, row, changes } = edit;
  if (edit.patch.some(({ op, path }) => op === "remove" && path === "/mode")) {
    throw invalid("'mode' is a mandatory attribute and can not be removed");
  }
  await followNode(edit, names.policy);
  refuseDuringInspection(call, edit.holder, `portgroup "${row.uuid}"`);
  if (changes.node_uuid) await checkMove(edit);

  const standalone = or(eq(ports.table.pxe_enabled, 1), isNotNull(ports.table.vif));
  if (
    changes.standalone_ports_supported === false &&
    enforcesBonding(edit.holder) &&
    (await hasMember(edit, row, standalone))
  ) {
    throw conflict(
      `standalone_ports_supported can not be set to False, because the port group ${row.uuid} contains a port that has 'pxe_enabled' set, or a VIF.`,
    );
  }
  if ("physical_network" in changes) {
    edit.writes.push(sql`update ${ports.table} set physical_network = ${row.physical_network},
      revision = revision + 1, updated_at = ${Date.now()} where ${inGroup(row)}`);
  }
  await followGroup(edit);
}

export const portgroupCollection: Collection<Own, Node> = {
  ...names,
  since: 23,
  detailRoute: true,
  alsoUnder: { "/v1/nodes/:node/portgroups": PORTGROUP_LISTS_SINCE },

  custody: {
    ...custody,
    filters: { ...custody.filters, ...placementFilters(SHARD_FILTER_SINCE) },
    async list(call) {
      const scope = await custody.list(call);
      const others = ["address", "shard", "conductor_groups"].map((name) => call.url.searchParams.get(name));
      if ([listedNode(call), ...others].filter(Boolean).length > 1) {
        throw invalid(
          "Filtering by node, address, shard or conductor group simultaneously is not supported.",
        );
      }
      return scope;
    },
  },

  shows: () => ({ ports: linkList }),
  view(call, { uuid }, shown) {
    if ("ports" in shown) shown.ports = links(call.base, `portgroups/${uuid}/ports`);
  },

  async save(edit) {
    const { name, mode } = edit.changes;
    if (name && !isLogicalName(name))
      throw invalid(`Invalid name '${name}': a portgroup's name has letters, digits and "-._~".`);
    if (mode === "") edit.row.mode = portgroups.fields.mode.initial;
    if (edit.before) await checkUpdate(edit);
  },

  async remove(edit) {
    if (await hasMember(edit, edit.row)) {
      throw invalid(
        `Cannot complete the requested action because portgroup ${edit.row.uuid} contains ports.`,
      );
    }
    await releaseGroup(edit);
  },
};
