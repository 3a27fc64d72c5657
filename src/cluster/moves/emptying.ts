/** Moves all instances off a node, each in a job of its own. */
import { eq } from "drizzle-orm";
import * as v from "valibot";
import type { JsonObject } from "../../json.ts";
import { execFailed, wrongInput } from "../conventions/errors.ts";
import { flag, maybe, namesNode, nonEmpty } from "../conventions/scalars.ts";
import { replaceDisks } from "../disks/replace.ts";
import { needsOfDisks } from "../disks/room.ts";
import { type Instance, instances } from "../instances/store.ts";
import {
  defineOpcode,
  fillOpcode,
  type Opcode,
  type OpInput,
  type Plan,
  type PlanContext,
} from "../jobs/opcode.ts";
import { findNode } from "../nodes/finding.ts";
import type { Node } from "../nodes/store.ts";
import { demandOf, relocate, takeOver } from "../placement/allocator.ts";
import { chosenAllocator, requireHail } from "../placement/placing.ts";
import { Survey } from "../placement/survey.ts";
import { failOverInstance } from "./failover.ts";
import { migrateInstance, modeParams } from "./migration.ts";
import { isMovable, targetParams } from "./target.ts";

type Role = "primary" | "secondary";
type Child = [opcode: Pick<Opcode, "id" | "params">, params: JsonObject];

const residents = ({ db }: PlanContext, node: Node, role: Role) =>
  db.get(instances.all(eq(instances.table[`${role}_node`], node.uuid)));

function submitAll(context: PlanContext, { OP_ID, priority, reason }: OpInput, children: Child[]): Plan {
  const inherited = { priority, reason, comment: `Submitted by ${OP_ID}` };
  const submit = ([opcode, params]: Child) =>
    context.submit([fillOpcode(opcode, { ...params, ...inherited })]);
  return { result: { jobs: children.map((child) => [true, submit(child)]) } };
}

/** Only a failover moves an instance that is yet to be made. */
const moving = ({ name: instance_name, forthcoming }: Instance, where: JsonObject, how: JsonObject): Child =>
  forthcoming
    ? [failOverInstance, { instance_name, ...where }]
    : [migrateInstance, { instance_name, ...where, ...how }];

export const migrateNode = defineOpcode({
  id: "OP_NODE_MIGRATE",
  about: "node_name",
  params: { ...namesNode, ...modeParams, ...targetParams },
  async plan(context, params) {
    const { target_node, iallocator, ignore_ipolicy, mode, live, allow_runtime_changes } = params;
    const found = await residents(context, await findNode(context, params.node_name), "primary");
    const where = { target_node, iallocator, ignore_ipolicy };
    return submitAll(
      context,
      params,
      found.map((each) => moving(each, where, { mode, live, allow_runtime_changes })),
    );
  },
});

/** A new node for each instance, in turn, so that each choice counts those before it. */
async function relocateAll(
  context: PlanContext,
  found: Instance[],
  role: Role,
  ignoreSoftErrors: boolean | undefined,
) {
  const survey = await Survey.read(context, { withDisks: role === "secondary" });
  const choose = (instance: Instance) => {
    if (!isMovable(instance)) return `Instances of type ${instance.disk_template} cannot be relocated`;
    const needs = role === "secondary" ? needsOfDisks(instance.disks) : [];
    const demand = { ...demandOf(survey, instance, needs), ignoreSoftErrors };
    const isSwap = role === "primary" && instance.secondary_node;
    const berth = isSwap ? takeOver(survey, instance, demand) : relocate(survey, instance, role, demand);
    if (typeof berth === "string") return berth;
    const alone = { primary_node: berth.node.uuid, secondary_node: null, disks: [] };
    survey.add(
      { ...instance, ...(role === "primary" ? alone : { secondary_node: berth.node.uuid }) },
      berth.node,
    );
    return berth.node;
  };
  const choices = found.map((instance) => ({ instance, node: choose(instance) }));
  const failed = choices.flatMap(({ instance, node }) =>
    typeof node === "string" ? `${instance.name} (${node})` : [],
  );
  if (failed.length > 0) throw execFailed(`Unable to evacuate instances ${failed.join(", ")}`);
  return choices.flatMap(({ instance, node }) => (typeof node === "string" ? [] : { instance, node }));
}

function checkEvacuation(node: Node, remote: Node | undefined, mode: Role | "all"): asserts mode is Role {
  if (remote?.uuid === node.uuid) throw wrongInput("Can not use evacuated node as a new secondary node");
  if (remote && mode !== "secondary")
    throw wrongInput("Without the use of an iallocator only secondary instances can be evacuated");
  if (mode === "all")
    throw wrongInput(
      "It is not possible to evacuate all instances at once; specify explicitly whether to evacuate primary or secondary instances",
    );
}

export const evacuateNode = defineOpcode({
  id: "OP_NODE_EVACUATE",
  about: "node_name",
  params: {
    ...namesNode,
    early_release: flag(false),
    remote_node: maybe(nonEmpty),
    remote_node_uuid: maybe(nonEmpty),
    iallocator: maybe(nonEmpty),
    mode: v.picklist(["primary-only", "secondary-only", "all"]),
    ignore_soft_errors: maybe(v.boolean()),
  },
  async plan(context, params) {
    const named = params.remote_node ?? params.remote_node_uuid;
    const allocator = chosenAllocator(context.cluster, params.iallocator, named);
    const node = await findNode(context, params.node_name);
    const remote = named === undefined ? undefined : await findNode(context, named);
    const role = ({ "primary-only": "primary", "secondary-only": "secondary", all: "all" } as const)[
      params.mode
    ];
    checkEvacuation(node, remote, role);
    const found = await residents(context, node, role);
    if (found.length === 0) {
      context.log(` - INFO: No instances to evacuate from node '${node.name}'`);
      return submitAll(context, params, []);
    }
    const own = found.find((each) => each.primary_node === remote?.uuid);
    if (own)
      throw wrongInput(
        `Node ${named} is the primary node of instance ${own.name}, cannot use it as secondary`,
      );
    if (allocator) requireHail(allocator);
    const moves = remote
      ? found.map((instance) => ({ instance, node: remote }))
      : await relocateAll(context, found, role, params.ignore_soft_errors);
    const told = moves.map(({ instance, node: to }) => `${instance.name} (to ${to.name})`);
    context.log(` - INFO: Instances to be moved: ${told.join(", ")}`);
    const { early_release } = params;
    const children = moves.map(({ instance, node: { name } }): Child => {
      if (role === "primary") return moving(instance, { target_node: name }, { allow_failover: true });
      const replacing = { mode: "replace_new_secondary", remote_node: name, early_release };
      return [replaceDisks, { instance_name: instance.name, ...replacing }];
    });
    return submitAll(context, params, children);
  },
});
