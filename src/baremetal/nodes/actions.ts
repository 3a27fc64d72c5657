/** Everything that the Worker can ask a node's object to do. Each is a rule that edits a draft. */

import type { Context, Origin } from "../../context.ts";
import { isObserving, refuseIfObserving } from "../../epoch/interface.ts";
import { recordStages } from "../boot/stages.ts";
import { setConsole } from "../console/editing.ts";
import { processDiscovered } from "../inspection/discovery.ts";
import { operate } from "../management/operating.ts";
import { attachVif, detachVif } from "../networking/vifs.ts";
import { runErrand } from "../provision/errands.ts";
import { setPower } from "../provision/power.ts";
import { abandonWork } from "../provision/progress.ts";
import { provision } from "../provision/verbs.ts";
import { setTargetRaid } from "../raid/editing.ts";
import { issueToken, recordFirstHeartbeat } from "../ramdisk/session.ts";
import { changeTraits } from "../traits/editing.ts";
import { deleteNode } from "./deleting.ts";
import { changeNode, type Draft, type NodeHost } from "./draft.ts";
import { patchNode, setMaintenance } from "./editing.ts";
import type { Node } from "./store.ts";

const actions = {
  patch: patchNode,
  delete: (draft: Draft, _input: null) => deleteNode(draft),
  maintenance: setMaintenance,
  provision,
  power: setPower,
  errand: runErrand,
  attach: attachVif,
  detach: detachVif,
  traits: changeTraits,
  raid: setTargetRaid,
  console: setConsole,
  operate,
  abandon: abandonWork,
  stages: recordStages,
  lookup: issueToken,
  heartbeat: recordFirstHeartbeat,
  discovered: (draft: Draft, _input: null) => processDiscovered(draft),
};

export type ActionName = keyof typeof actions;
export type ActionInput<Name extends ActionName> = Parameters<(typeof actions)[Name]>[1];

export interface ActionOutput<Name extends ActionName> {
  node: Node;
  result: Awaited<ReturnType<(typeof actions)[Name]>>;
}

export interface ActionRequest<Name extends ActionName = ActionName> {
  node: string;
  origin: Origin;
  name: Name;
  input: ActionInput<Name>;
}

export async function performAction<Name extends ActionName>(
  context: Context,
  host: NodeHost,
  request: ActionRequest<Name>,
) {
  const table: { [Each in ActionName]: (draft: Draft, input: ActionInput<Each>) => unknown } = actions;
  const output = await changeNode(context, host, async (draft) => {
    const before = draft.node.work;
    const result = await table[request.name](draft, request.input);
    if (draft.acts) await refuseIfObserving(context.db);
    const { work } = draft.node;
    // After a restore, the bridge's journal may have other commands under the ids of an abort's clean-up.
    if (work && before && work.at !== before.at && (await isObserving(context.db)))
      draft.set({ work: { ...work, id: crypto.randomUUID() } });
    return result;
  });
  // What changed may be what the work was waiting for.
  if (output.node.work) host.wake();
  return output;
}
