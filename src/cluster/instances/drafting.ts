/** The instance that a request describes, and the nodes that are to have it. */
import { sql } from "drizzle-orm";
import * as v from "valibot";
import { hostName } from "../../bridges/protocol/guests.ts";
import type { Cluster } from "../config/store.ts";
import { notSupported, unknownEntity, wrongInput, wrongState } from "../conventions/errors.ts";
import { diskNeeds, diskSpec } from "../disks/planning.ts";
import { type Group, groups } from "../groups/store.ts";
import { requireReachable } from "../hosts/calling.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { findNode } from "../nodes/finding.ts";
import { type Node, nodes } from "../nodes/store.ts";
import { publicOsParameters } from "../os/installing.ts";
import { backendOverrides, hypervisorOverrides } from "../parameters/checking.ts";
import { backendParameters, hypervisorParameters, osParameters } from "../parameters/filled.ts";
import { supportedHypervisor, supportedTemplate } from "../parameters/kinds.ts";
import { policyViolations } from "../parameters/policy.ts";
import { chosenAllocator, place } from "../placement/placing.ts";
import { checkTags } from "../tags/opcodes.ts";
import type { CreateParams } from "./create-params.ts";
import { type Instance, instances } from "./store.ts";

export interface Placement {
  primary: Node;
  secondary?: Node | undefined;
}

export function normalName(given: string): string {
  const name = given.toLowerCase().replace(/\.$/, "");
  if (!v.is(hostName, name) || name.includes(".."))
    throw wrongInput(`Invalid hostname '${given.toLowerCase()}'`);
  return name;
}

export function enabledTemplate({ params }: Cluster, wanted: string | undefined): Instance["disk_template"] {
  const enabled = params.enabled_disk_templates;
  const template = supportedTemplate(wanted ?? String(enabled[0]));
  if (enabled.includes(template)) return template;
  throw wrongInput(
    `Disk template '${wanted}' is not enabled in cluster. Enabled disk templates are: ${enabled}`,
  );
}

function enabledHypervisor({ params }: Cluster, wanted: string | undefined): Instance["hypervisor"] {
  const enabled = params.enabled_hypervisors;
  const hypervisor = supportedHypervisor(wanted ?? String(enabled[0]));
  if (enabled.includes(hypervisor)) return hypervisor;
  throw wrongState(`Selected hypervisor (${wanted}) not enabled in the cluster (${enabled})`);
}

function withoutDefaults(cluster: Cluster, instance: Instance): Instance {
  const bare = { ...instance, hvparams: {}, beparams: {}, osparams: {} };
  const differing = <Value>(own: Record<string, Value>, defaults: Record<string, unknown>) =>
    Object.fromEntries(Object.entries(own).filter(([name, value]) => defaults[name] !== value));
  return {
    ...instance,
    hvparams: differing(instance.hvparams, hypervisorParameters(cluster, bare)),
    beparams: differing(instance.beparams, backendParameters(cluster, bare)),
    osparams: differing(instance.osparams, osParameters(cluster, bare)),
  };
}

/** It has no nodes, disks or NICs yet. */
export function draftInstance({ cluster }: PlanContext, params: CreateParams): Instance {
  if (params.forthcoming && params.commit)
    throw wrongInput("Forthcoming generation and commiting are mutually exclusive");
  if (params.instance_communication) throw notSupported("the instance communication network");
  if ((params.helper_startup_timeout ?? params.helper_shutdown_timeout) !== undefined)
    throw notSupported("helper VMs");
  checkTags(params.tags);
  const hypervisor = enabledHypervisor(cluster, params.hypervisor);
  const draft = instances.build({
    uuid: crypto.randomUUID(),
    name: normalName(params.instance_name),
    os: params.os_type ?? "",
    hypervisor,
    hvparams: hypervisorOverrides(hypervisor, {}, params.hvparams, "instance"),
    beparams: backendOverrides(cluster, {}, params.beparams),
    osparams: publicOsParameters(params.osparams),
    disk_template: enabledTemplate(cluster, params.disk_template),
    admin_state: params.start && !params.no_install && !params.forthcoming ? "up" : "down",
    forthcoming: params.forthcoming,
    tags: [...new Set(params.tags)],
  });
  return params.identify_defaults ? withoutDefaults(cluster, draft) : draft;
}

async function usableNode(context: PlanContext, name: string, role: string): Promise<Node> {
  const node = await findNode(context, name);
  if (node.offline) throw wrongState(`Cannot use offline ${role} node '${node.name}'`);
  if (node.drained) throw wrongState(`Cannot use drained ${role} node '${node.name}'`);
  if (!node.vm_capable) throw wrongState(`Cannot use non-vm_capable ${role} node '${node.name}'`);
  return requireReachable(context, node.uuid);
}

export async function namedNodes(
  context: PlanContext,
  draft: Instance,
  pnode: string,
  snode: string | undefined,
): Promise<Placement> {
  const primary = await usableNode(context, pnode, "primary");
  if (draft.disk_template !== "drbd") {
    if (snode) context.log(" - WARNING: Secondary node will be ignored on non-mirrored disk template");
    return { primary };
  }
  if (!snode) throw wrongInput("The networked disk templates need a mirror node");
  const secondary = await usableNode(context, snode, "secondary");
  if (secondary.uuid === primary.uuid) throw wrongInput("The secondary node cannot be the primary node");
  return { primary, secondary };
}

export async function chooseNodes(
  context: PlanContext,
  draft: Instance,
  params: CreateParams,
  pending: Instance[] = [],
): Promise<Placement> {
  const pnode = params.pnode ?? params.pnode_uuid;
  const allocator = chosenAllocator(context.cluster, params.iallocator, pnode);
  if (params.opportunistic_locking && !allocator)
    throw wrongInput("Opportunistic locking is only available in combination with an instance allocator");
  if (!allocator) return namedNodes(context, draft, String(pnode), params.snode ?? params.snode_uuid);
  const disks = params.disks.map(diskSpec);
  const placement = await place(context, draft, {
    allocator,
    needs: diskNeeds(context.cluster, draft.disk_template, disks),
    devices: { disks, nics: params.nics },
    group: params.group_name,
    ignorePolicy: params.ignore_ipolicy,
    pending,
  });
  const names = [placement.primary.name, placement.secondary?.name].filter(Boolean).join(", ");
  context.log(` - INFO: Selected nodes for instance ${draft.name} via iallocator ${allocator}: ${names}`);
  return placement;
}

export const placedOn = (draft: Instance, { primary, secondary }: Placement): Instance => ({
  ...draft,
  primary_node: primary.uuid,
  secondary_node: secondary?.uuid ?? null,
});

export async function groupOf({ db }: PlanContext, node: string): Promise<Group> {
  const group = await db.get(
    groups.one(sql`uuid = (select group_uuid from ${nodes.table} where uuid = ${node})`),
  );
  if (!group) throw unknownEntity(`Node '${node}' not known`);
  return group;
}

export function requirePolicy({ cluster }: PlanContext, group: Group, instance: Instance): void {
  const violations = policyViolations(cluster, group, instance).join(", ");
  if (violations)
    throw wrongInput(
      `Instance allocation to group ${group.uuid} (${group.name}) violates policy: ${violations}`,
    );
}
