import { implementationOf } from "../drivers/implementations.ts";
import type { Draft } from "../nodes/draft.ts";
import { bootsAgent, shutDown } from "../provision/sequences.ts";
import type { Workflow } from "../provision/workflow.ts";
import { deleteReports } from "./blobs.ts";
import { inspectInterfaces } from "./implementations.ts";

function giveUp(draft: Draft): void {
  draft.set({ inspection_started_at: null });
  draft.afterwards.push(() => deleteReports(draft.context.env, draft.node.uuid));
}

export const inspection: Workflow = {
  noun: "Inspection",
  history: "inspection",
  steps(world) {
    const own = inspectInterfaces[world.node.inspect_interface ?? ""]?.steps(world);
    return own ? [...own, ...(implementationOf(world.node, "firmware").refresh?.(world) ?? [])] : [];
  },
  cleanup: (world, work) => (bootsAgent(work) ? shutDown(world, work, "inspection") : [{ name: "cancel" }]),
  succeed(draft) {
    draft.set({ inspection_started_at: null, inspection_finished_at: Date.now() });
    draft.record("inspection", "Inspection completed successfully.");
    return void draft.fire("done");
  },
  fail(draft) {
    giveUp(draft);
    draft.fire("fail");
  },
  aborted: giveUp,
};
