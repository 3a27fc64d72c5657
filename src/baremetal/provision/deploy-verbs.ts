/** The verbs that put an instance on a machine, and take it off. */
import { ApiError } from "../../errors.ts";
import { usesAgent } from "../boot/deploy-implementations.ts";
import { requireBridgeOf } from "../conductors/placement.ts";
import type { Draft } from "../nodes/draft.ts";
import { conceal, MASK } from "../nodes/secrets.ts";
import { dropVolumeTargets } from "../volumes/dropping.ts";
import { chosenDeploySteps } from "./chosen-steps.ts";
import { takePlace } from "./concurrency.ts";
import { beginWork } from "./progress.ts";
import { beginChosenWork, refuseInMaintenance, requireValid, type Verb } from "./verb.ts";
import { dropConfigDrive } from "./workflows.ts";

export function refuseIfProtected({ node }: Draft): void {
  if (node.protected)
    throw new ApiError(403, `Node ${node.uuid} is protected and cannot be undeployed, rebuilt or deleted.`);
}

async function attachConfigDrive(draft: Draft, key: string): Promise<void> {
  // In two moves, or the mask would keep a config drive that was patched into `instance_info` earlier.
  const { configdrive: _replaced, ...rest } = draft.node.instance_info;
  for (const instance_info of [rest, { ...rest, configdrive: MASK }]) {
    draft.set(await conceal(draft.context.env, draft.node, { instance_info }));
  }
  dropConfigDrive(draft);
  draft.set({ config_drive: key });
}

/** The project that an instance names may use the node for as long as it is deployed. */
function leaseToInstance(draft: Draft): void {
  const {
    lessee,
    instance_info: { project_id },
  } = draft.node;
  if (lessee !== null || typeof project_id !== "string" || !project_id) return;
  draft.set({ lessee: project_id });
  draft.setInternalInfo({ automatic_lessee: true });
}

export const deploying = (event: "deploy" | "rebuild"): Verb => ({
  event,
  async start(draft, { configDrive, steps = [] }) {
    refuseInMaintenance(draft, "provisioning");
    if (event === "rebuild") refuseIfProtected(draft);
    requireBridgeOf(draft.node, draft.bridges);
    if (configDrive) await attachConfigDrive(draft, configDrive);
    await requireValid(draft, "deploy", "power");
    const chosen = await chosenDeploySteps(draft, steps);
    await takePlace(draft, "provisioning");
    if (event === "deploy") leaseToInstance(draft);
    draft.fire(event);
    await beginChosenWork(draft, "deploy", chosen);
  },
});

export const undeploy: Verb = {
  event: "delete",
  async start(draft) {
    refuseIfProtected(draft);
    await requireValid(draft, "power");
    await takePlace(draft, "unprovisioning");
    // As upstream, whose fake deploy interface alone keeps them.
    if (usesAgent(draft.node)) await dropVolumeTargets(draft);
    draft.fire("delete");
    beginWork(draft, "teardown");
  },
};
