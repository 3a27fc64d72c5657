/** What opcodes ask of the built-in allocator. */
import { or } from "drizzle-orm";
import { isAmong } from "../../resources/page.ts";
import type { Cluster } from "../config/store.ts";
import { execFailed, refused, wrongInput } from "../conventions/errors.ts";
import { type DiskNeed, needsOfDisks } from "../disks/room.ts";
import type { Group } from "../groups/store.ts";
import type { Instance } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { type Network, networks } from "../networks/store.ts";
import type { Node } from "../nodes/store.ts";
import { policyViolations } from "../parameters/policy.ts";
import { allocateIn, demandOf, relocate } from "./allocator.ts";
import { fullness, isRedundant } from "./berth.ts";
import { Survey } from "./survey.ts";

export { requireRoom } from "./room.ts";

/** Undefined if the request names its node. */
export function chosenAllocator({ params }: Cluster, given: string | undefined, node: string | undefined) {
  if (node !== undefined && given !== undefined) throw wrongInput("Do not specify both, iallocator and node");
  if (node !== undefined) return undefined;
  const allocator = given === undefined || given === "." ? params.default_iallocator : given;
  if (!allocator)
    throw wrongInput("No iallocator or node given and no cluster-wide default iallocator found");
  return allocator;
}

export function requireHail(allocator: string): void {
  if (allocator !== "hail")
    throw execFailed(
      `Failure running the iallocator script: iallocator module '${allocator}' not found. Use hail.`,
    );
}

const noNodes = (why: string) =>
  refused("insufficient_resources", `Can't compute nodes using iallocator 'hail': Request failed: ${why}`);

export interface Wishes {
  allocator: string;
  needs: DiskNeed[];
  /** For the groups' policies and networks. */
  devices: { disks: { size: number }[]; nics: { network?: string | null | undefined }[] };
  group?: string | undefined;
  ignorePolicy: boolean;
  /** Planned by the same opcode, and not stored yet. */
  pending: Instance[];
}

/** A plan that places many instances reads the cluster once, or once more when the first with disks comes. */
const surveys = new WeakMap<PlanContext, { survey: Survey; withDisks: boolean }>();

async function surveyFor(
  context: PlanContext,
  instance: Instance,
  { needs, pending }: Wishes,
): Promise<Survey> {
  const withDisks = needs.length > 0;
  let known = surveys.get(context);
  if (!known || (withDisks && !known.withDisks))
    known = { survey: await Survey.read(context, { except: instance.uuid, withDisks }), withDisks };
  surveys.set(context, known);
  for (const each of pending) known.survey.add(each);
  return known.survey;
}

/** Neutron's networks reach every node, so only Ganeti's own count. */
async function networksOf({ db }: PlanContext, { nics }: Wishes["devices"]) {
  const names = nics.flatMap((nic) => nic.network ?? []);
  if (names.length === 0) return [];
  return db.get(networks.all(or(isAmong(networks.table.name, names), isAmong(networks.table.uuid, names))));
}

/** Each group's choice, and the best of them. It takes a `last_resort` group only if no `preferred` one has room. */
function choose(survey: Survey, instance: Instance, wishes: Wishes, wanted: Network[]) {
  const demand = demandOf(survey, instance, wishes.needs);
  let isUnsure = false;
  const chooseIn = (group: Group) => {
    if (group.alloc_policy === "unallocable") return "It takes no new instances";
    const missing = wanted.find((network) => !Object.hasOwn(group.networks, network.uuid));
    if (missing) return `It is not connected to the network ${missing.name}`;
    const measured = { ...instance, ...wishes.devices };
    const violations = wishes.ignorePolicy ? [] : policyViolations(survey.cluster, group, measured);
    if (violations.length > 0) return violations.join(", ");
    const choice = allocateIn(survey, group, demand);
    // A sample speaks for its group only if it has room, and is N+1 redundant by itself.
    if (!survey.isPartial(group) || (typeof choice !== "string" && isRedundant(survey.openIn(group))))
      return choice;
    isUnsure = true;
    return "Its sample is too full";
  };
  const choices = survey.groups
    .filter((group) => [group.name, group.uuid, undefined].includes(wishes.group))
    .map((group) => ({ group, choice: chooseIn(group) }));
  const isLastResort = ({ group }: { group: Group }) => Number(group.alloc_policy === "last_resort");
  const [best] = choices
    .flatMap(({ choice }) => (typeof choice === "string" ? [] : [choice]))
    .sort(
      ([one], [other]) =>
        isLastResort(one) - isLastResort(other) || fullness(one, demand) - fullness(other, demand),
    );
  return { best, choices, isSettled: !isUnsure || (best !== undefined && !isLastResort(best[0])) };
}

/** It reads every node only for several instances, or if a sample of them does not settle it. */
export async function place(
  context: PlanContext,
  instance: Instance,
  wishes: Wishes,
): Promise<{ primary: Node; secondary?: Node | undefined }> {
  requireHail(wishes.allocator);
  const wanted = await networksOf(context, wishes.devices);
  const scope = { except: instance.uuid, withDisks: wishes.needs.length > 0, sampled: {} };
  const among = (survey: Survey) => choose(survey, instance, wishes, wanted);
  const first = wishes.pending.length === 0 ? among(await Survey.read(context, scope)) : undefined;
  const { best, choices } = first?.isSettled ? first : among(await surveyFor(context, instance, wishes));
  if (best) return { primary: best[0].node, secondary: best[1]?.node };
  const reasons = choices.map(
    ({ group, choice }) => `Group ${group.name} (${group.alloc_policy}): ${choice}`,
  );
  throw noNodes(reasons.join(", ") || `Wrong number of elems found with name ${wishes.group}`);
}

async function another(
  context: PlanContext,
  instance: Instance,
  role: "primary" | "secondary",
  needs: DiskNeed[],
) {
  const scope = { except: instance.uuid, withDisks: needs.length > 0 };
  const among = (survey: Survey) => relocate(survey, instance, role, demandOf(survey, instance, needs));
  const sample = await Survey.read(context, { ...scope, sampled: { also: instance.primary_node } });
  let found = among(sample);
  if (typeof found === "string" && sample.isPartial(sample.berth(instance.primary_node).group))
    found = among(await Survey.read(context, scope));
  if (typeof found === "string") throw noNodes(found);
  return found.node;
}

/** Another node of its group, for an instance whose disks are not on its node. */
export function placePrimary(context: PlanContext, instance: Instance, allocator: string): Promise<Node> {
  requireHail(allocator);
  return another(context, instance, "primary", []);
}

/** A node of its primary's group that is neither of its present ones. The instance may have yet to be mirrored. */
export function placeSecondary(
  context: PlanContext,
  instance: Instance,
  { allocator, needs = needsOfDisks(instance.disks) }: { allocator: string; needs?: DiskNeed[] },
): Promise<Node> {
  requireHail(allocator);
  return another(context, { ...instance, disk_template: "drbd" }, "secondary", needs);
}
