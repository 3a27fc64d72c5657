/** Changes a node. It takes no lock, so that a node can be set offline whatever hangs on it. */
import * as v from "valibot";
import { parseIp } from "../../network/interface.ts";
import { saveNode } from "../config/saving.ts";
import { wrongInput, wrongState } from "../conventions/errors.ts";
import { together } from "../conventions/record.ts";
import { flag, maybe, namesNode, nonEmpty } from "../conventions/scalars.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import { refuseClusterWide } from "../parameters/checking.ts";
import { hostParams, nodeOverrides, statesAfter } from "../parameters/host-parameters.ts";
import { shown } from "../parameters/typing.ts";
import { findNode, instancesOf } from "./finding.ts";
import { bringingBack } from "./returning.ts";
import { fillCandidatePool, passTitle } from "./roles.ts";
import { type Node, nodes } from "./store.ts";

const ROLE_FLAGS = ["master_candidate", "drained", "offline"] as const;
const toggle = maybe(v.boolean());

const changes = {
  master_candidate: toggle,
  offline: toggle,
  drained: toggle,
  master_capable: toggle,
  vm_capable: toggle,
  secondary_ip: maybe(nonEmpty),
  ...hostParams,
};

const params = { ...namesNode, ...changes, powered: toggle, force: flag(false), auto_promote: flag(false) };
type Given = v.InferOutput<v.ObjectSchema<typeof params, undefined>>;

function checkArguments(node: Node, given: Given): void {
  const values = Object.entries(given).flatMap(([name, value]) =>
    Object.hasOwn(changes, name) ? [value] : [],
  );
  if (values.every((value) => value === undefined) && (given.powered === undefined || !node.machine))
    throw wrongInput("Please pass at least one modification");
  if (values.filter((value) => value === true).length > 1)
    throw wrongInput("Can't set the node into more than one state at the same time");
  if (given.secondary_ip && !parseIp(given.secondary_ip))
    throw wrongInput(`Secondary IP (${given.secondary_ip}) needs to be a valid IPv4 address`);
  if (given.master_candidate && !(node.master_capable && given.master_capable !== false))
    throw wrongState(`Node ${node.name} is not master capable, cannot make it a master candidate`);
  if (given.powered !== undefined && !node.machine)
    throw wrongState(
      `Unable to change powered state for node ${node.name} as it does not support out-of-band handling`,
    );
  refuseClusterWide(given.ndparams ?? {}, ["exclusive_storage"], "node", "node", "cluster or group");
}

/** At most one flag is set. A node that comes into service joins the candidates, if they have room. */
function roleFlags(context: PlanContext, node: Node, given: Given, all: Node[]) {
  const only = (set?: string) => ({
    master_candidate: set === "master_candidate",
    drained: set === "drained",
    offline: set === "offline",
  });
  for (const name of ROLE_FLAGS)
    if (given[name] === false && !node[name])
      context.log(` - INFO: Ignoring request to unset flag ${name}, already unset`);
  const wanted = ROLE_FLAGS.find((name) => given[name]);
  if (wanted) return only(wanted);
  const held = ROLE_FLAGS.find((name) => node[name]);
  const isCapable = given.master_capable ?? node.master_capable;
  if (held === "master_candidate") {
    if (!isCapable) context.log(" - INFO: Demoting from master candidate");
    return only(isCapable && given.master_candidate !== false ? held : undefined);
  }
  if (held && given[held] !== false) return only(held);
  const hasRoom =
    all.filter((each) => each.master_candidate).length < context.cluster.params.candidate_pool_size;
  if (!isCapable || !hasRoom || (!held && node.master_capable)) return only();
  context.log(" - INFO: Auto-promoting node to master candidate");
  return only("master_candidate");
}

async function checkResidents(context: PlanContext, node: Node, given: Given): Promise<void> {
  const movesAddress = given.secondary_ip !== undefined && given.secondary_ip !== node.secondary_ip;
  if (given.vm_capable !== false && !movesAddress) return;
  const residents = await context.db.get(instancesOf(node));
  if (given.vm_capable === false && residents.length > 0)
    throw wrongState(`Node ${node.name} hosts instances, cannot unset the vm_capable flag`);
  const mirrored = residents.filter((each) => each.secondary_node !== null && each.disks_active);
  if (mirrored.length > 0)
    throw wrongState(
      `Cannot change secondary IP address: the active disks of ${mirrored.map(({ name }) => name).join(", ")} use it`,
    );
}

export const modifyNode = defineOpcode({
  id: "OP_NODE_SET_PARAMS",
  about: "node_name",
  params,
  async plan(context, given) {
    const { cluster } = context;
    const node = await findNode(context, given.node_name);
    checkArguments(node, given);
    await checkResidents(context, node, given);
    const all = await context.db.get(nodes.all());
    const values = {
      ...roleFlags(context, node, given, all),
      master_capable: given.master_capable ?? node.master_capable,
      vm_capable: given.vm_capable ?? node.vm_capable,
      powered: given.powered ?? node.powered,
      secondary_ip: given.secondary_ip ?? node.secondary_ip,
      ndparams: nodeOverrides(node.ndparams, given.ndparams),
      ...statesAfter(node, given),
    };
    const result = [
      ...(["master_capable", "vm_capable", "secondary_ip"] as const).filter(
        (name) => given[name] !== undefined,
      ),
      ...ROLE_FLAGS.filter((name) => values[name] !== node[name]),
    ].map((name) => [name, shown(values[name])]);
    const settled = { node_name: node.name, node_uuid: node.uuid };
    if (node.offline && !values.offline)
      return { steps: await bringingBack(context, node, values, given.force), result, settled };

    const after = all.map((each) => (each.uuid === node.uuid ? { ...node, ...values } : each));
    const promotes = given.auto_promote && node.master_candidate && !values.master_candidate;
    const pool = promotes
      ? fillCandidatePool(after, cluster.params.candidate_pool_size, context.log, node)
      : {};
    const saved = together(saveNode(node, values), pool, passTitle(cluster, after));
    return { ...saved, result, settled, wakesJobs: values.offline };
  },
});
