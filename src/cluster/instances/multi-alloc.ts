import * as v from "valibot";
import { withExportDefaults } from "../backups/importing.ts";
import { OpError, wrongInput } from "../conventions/errors.ts";
import { flag, maybe, nonEmpty } from "../conventions/scalars.ts";
import { planDisks } from "../disks/planning.ts";
import { defineOpcode, type PlanContext } from "../jobs/opcode.ts";
import type { CreateParams } from "./create-params.ts";
import { chooseNodes, draftInstance, placedOn } from "./drafting.ts";
import type { Instance } from "./store.ts";

/** Each takes a few of the queries that one invocation may make. */
const MOST_INSTANCES = 100;

/** The route has filled each as an opcode of its own. */
const creation = v.custom<CreateParams>((value) =>
  v.is(v.object({ OP_ID: v.literal("OP_INSTANCE_CREATE") }), value),
);

const isShortage = (error: unknown) =>
  error instanceof OpError && error.encoded[1][1] === "insufficient_resources";

/** The requests that fit, with their nodes named. */
async function allocate(context: PlanContext, requests: CreateParams[], iallocator: string | undefined) {
  const pending: Instance[] = [];
  const placed: CreateParams[] = [];
  for (const given of requests) {
    const request = await withExportDefaults(context, given);
    const draft = draftInstance(context, request);
    try {
      const placement = await chooseNodes(context, draft, { ...request, iallocator }, pending);
      const instance = placedOn(draft, placement);
      pending.push({ ...instance, disks: await planDisks(context, instance, request.disks, {}) });
      placed.push({ ...given, pnode: placement.primary.name, snode: placement.secondary?.name });
    } catch (error) {
      if (!isShortage(error)) throw error;
    }
  }
  return placed;
}

export const allocateInstances = defineOpcode({
  id: "OP_INSTANCE_MULTI_ALLOC",
  params: {
    opportunistic_locking: flag(false),
    iallocator: maybe(nonEmpty),
    instances: v.optional(v.pipe(v.array(creation), v.maxLength(MOST_INSTANCES)), []),
  },
  async plan(context, { instances, iallocator, reason }) {
    if (instances.some((each) => each.iallocator))
      throw wrongInput("iallocator are not allowed to be set on instance objects");
    const named = instances.filter((each) => each.pnode).length;
    if (named > 0 && named < instances.length)
      throw wrongInput("There are instance objects providing pnode/snode while others do not");
    const names = instances.map((each) => each.instance_name);
    const repeated = names.filter((name, index) => names.indexOf(name) < index);
    if (repeated.length > 0) throw wrongInput(`There are duplicate instance names: ${repeated.join(", ")}`);

    const placed = named > 0 && !iallocator ? instances : await allocate(context, instances, iallocator);
    const allocatable = placed.map((each) => each.instance_name);
    const outcome = { allocatable, failed: names.filter((name) => !allocatable.includes(name)) };
    const jobs = placed.map((each) => [true, context.submit([{ ...each, reason }])]);
    return { result: { ...outcome, jobs }, dryRunResult: { ...outcome, jobs: [] } };
  },
});
