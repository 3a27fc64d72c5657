import { plainly, type Workflow } from "../provision/workflow.ts";

export const inspection: Workflow = {
  ...plainly,
  noun: "Inspection",
  history: "inspection",
  steps: () => [],
  succeed(draft) {
    draft.set({ inspection_started_at: null, inspection_finished_at: Date.now() });
    return void draft.fire("done");
  },
};
