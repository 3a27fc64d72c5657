import { eq, isNotNull } from "drizzle-orm";
import * as v from "valibot";
import { saveGroup, saveNode } from "../config/saving.ts";
import { alreadyExists, execFailed, wrongInput, wrongState } from "../conventions/errors.ts";
import { recordEntry, together } from "../conventions/record.ts";
import { dictionary, flag, maybe, nonEmpty } from "../conventions/scalars.ts";
import { instances } from "../instances/store.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import { findNode } from "../nodes/finding.ts";
import { type Node, nodes } from "../nodes/store.ts";
import {
  diskOverrides,
  diskParams,
  hostParams,
  nodeOverrides,
  statesAfter,
} from "../parameters/host-parameters.ts";
import { policyOverrides, requireTemplatesEnabled, warnOfViolations } from "../parameters/policy-changes.ts";
import { pythonText } from "../parameters/python-text.ts";
import { isEmpty } from "../parameters/typing.ts";
import { findGroup } from "./finding.ts";
import { type Group, groupNamed, groups } from "./store.ts";

const settings = {
  alloc_policy: maybe(v.picklist(["preferred", "last_resort", "unallocable"])),
  diskparams: diskParams,
  ipolicy: maybe(dictionary),
  ...hostParams,
};

type Settings = v.InferOutput<v.ObjectSchema<typeof settings, undefined>>;

function configured({ cluster }: PlanContext, group: Group, given: Settings): Group {
  const changed = {
    ...group,
    alloc_policy: given.alloc_policy ?? group.alloc_policy,
    ndparams: nodeOverrides(group.ndparams, given.ndparams),
    diskparams: diskOverrides(group.diskparams, given.diskparams),
    ...statesAfter(group, given),
    ipolicy: policyOverrides(cluster, group.ipolicy, given.ipolicy ?? {}),
  };
  if (given.ipolicy) requireTemplatesEnabled(cluster, changed.ipolicy);
  return changed;
}

export const addGroup = defineOpcode({
  id: "OP_GROUP_ADD",
  about: "group_name",
  params: { group_name: nonEmpty, ...settings },
  async plan(context, { group_name: name, ...given }) {
    const rival = await context.db.get(groupNamed(name));
    if (rival)
      throw alreadyExists(
        `Desired group name '${name}' already exists as a node group (UUID: ${rival.uuid})`,
      );
    const group = configured(context, groups.build({ uuid: crypto.randomUUID(), name }), given);
    return { writes: [groups.insert(group)], entries: [recordEntry("group", "create", group)] };
  },
});

export const modifyGroup = defineOpcode({
  id: "OP_GROUP_SET_PARAMS",
  about: "group_name",
  params: { group_name: nonEmpty, ...settings },
  async plan(context, given) {
    if (Object.keys(settings).every((name) => given[name] === undefined))
      throw wrongInput("Please pass at least one modification");
    const group = await findGroup(context, given.group_name);
    if (!isEmpty(given.ipolicy?.std)) throw wrongInput("std cannot appear in group instance specs");
    const changed = configured(context, group, given);
    if (given.ipolicy) await warnOfViolations(context, context.cluster, [[group, changed]]);
    const result = (["ndparams", "diskparams"] as const)
      .filter((name) => !isEmpty(given[name]))
      .map((name) => [name, pythonText(changed[name])]);
    return { ...saveGroup(group, changed), result };
  },
});

export const renameGroup = defineOpcode({
  id: "OP_GROUP_RENAME",
  params: { group_name: nonEmpty, new_name: nonEmpty },
  async plan(context, { group_name, new_name: name }) {
    const group = await findGroup(context, group_name);
    const rival = await context.db.get(groupNamed(name));
    if (rival)
      throw alreadyExists(
        `Desired new name '${name}' clashes with existing node group (UUID: ${rival.uuid})`,
      );
    return { ...saveGroup(group, { name }), result: name };
  },
});

export const removeGroup = defineOpcode({
  id: "OP_GROUP_REMOVE",
  about: "group_name",
  params: { group_name: nonEmpty },
  async plan(context, { group_name }) {
    const group = await findGroup(context, group_name);
    const [members, all] = await context.db.read(
      nodes.all(eq(nodes.table.group_uuid, group.uuid)),
      groups.all(),
    );
    const names = members.map(({ name }) => name).join(", ");
    if (names) throw wrongState(`Group '${group_name}' not empty, has the following nodes: ${names}`);
    if (all.length === 1) throw wrongState(`Group '${group_name}' is the only group, cannot be removed`);
    return { writes: groups.remove(group), entries: [recordEntry("group", "delete", group)] };
  },
});

/** The mirrored instances whose two nodes would come to be in different groups. */
async function splitBy({ db }: PlanContext, moved: Map<string, Node>, target: Group): Promise<string[]> {
  const [all, mirrored] = await db.read(
    nodes.all(),
    instances.all(isNotNull(instances.table.secondary_node)),
  );
  const before = (uuid: string | null) => all.find((node) => node.uuid === uuid)?.group_uuid;
  const after = (uuid: string | null) => (moved.has(uuid ?? "") ? target.uuid : before(uuid));
  return mirrored
    .filter(
      ({ primary_node: one, secondary_node: other }) =>
        before(one) === before(other) && after(one) !== after(other),
    )
    .map(({ name }) => name);
}

export const assignNodes = defineOpcode({
  id: "OP_GROUP_ASSIGN_NODES",
  about: "group_name",
  params: {
    group_name: nonEmpty,
    force: flag(false),
    nodes: v.array(nonEmpty),
    node_uuids: maybe(v.array(nonEmpty)),
  },
  async plan(context, { group_name, force, nodes: names }) {
    const group = await findGroup(context, group_name);
    const all = await context.db.get(nodes.all());
    // As upstream, no names means every node.
    const moved = new Map(names.length === 0 ? all.map((node) => [node.uuid, node]) : []);
    for (const name of new Set(names)) {
      const node = all.find((each) => each.name === name) ?? (await findNode(context, name));
      moved.set(node.uuid, node);
    }
    const split = (await splitBy(context, moved, group)).join(", ");
    if (split && !force)
      throw execFailed(
        `The following instances get split by this change and --force was not given: ${split}`,
      );
    if (split) context.log(` - WARNING: This operation will split the following instances: ${split}`);
    const leaving = [...moved.values()].filter((node) => node.group_uuid !== group.uuid);
    if (leaving.length === 0) return {};
    const losing = new Set(leaving.map((node) => node.group_uuid));
    const touched = (await context.db.get(groups.all())).filter(({ uuid }) => losing.has(uuid));
    return together(
      ...leaving.map((node) => saveNode(node, { group_uuid: group.uuid })),
      ...[group, ...touched].map((each) => saveGroup(each, {})),
    );
  },
});
