/** The targets of `PUT /v1/nodes/{node}/states/provision`: when each is allowed, and what it starts. */

import { ApiError, conflict, invalid } from "../../errors.ts";
import { requireBridgeOf } from "../conductors/placement.ts";
import { maskedSteps } from "../conventions/masking.ts";
import { notAcceptable } from "../conventions/versions.ts";
import { templatesNamed } from "../deploy-templates/store.ts";
import { type Interface, unsupportedInterface } from "../drivers/hardware-types.ts";
import { instanceTraits } from "../drivers/instance-info.ts";
import { validateInterface } from "../drivers/validation.ts";
import { type Draft, requireUnreserved } from "../nodes/draft.ts";
import { conceal, MASK } from "../nodes/secrets.ts";
import { type ChosenStep, mergeDeploySteps, planChosen, requireChoosable } from "./chosen-steps.ts";
import { abortWork, releaseWork, startChosenWork, startWork } from "./progress.ts";
import type { Event, State } from "./state-machine.ts";
import type { WorkKind } from "./stored-work.ts";
import { dropConfigDrive, workflows } from "./workflows.ts";

export interface ProvisionRequest {
  target: string;
  version: number;
  /** The R2 key of a config drive that came with the request. */
  configDrive?: string | undefined;
  /** From the request itself, or from the runbook that it named. */
  steps?: ChosenStep[] | undefined;
}

interface Verb {
  event: Event;
  since?: number;
  start(draft: Draft, request: ProvisionRequest): void | Promise<void>;
}

const ABORT_DEPLOYMENT_SINCE = 110;

export function refuseIfProtected({ node }: Draft): void {
  if (node.protected)
    throw new ApiError(403, `Node ${node.uuid} is protected and cannot be undeployed, rebuilt or deleted.`);
}

async function requireValid(draft: Draft, ...names: Interface[]): Promise<void> {
  try {
    for (const name of names) await validateInterface(draft.context.env, draft, name);
  } catch (error) {
    if (!(error instanceof ApiError) || error.status !== 400) throw error;
    throw invalid(
      `Failed to validate ${names.join(" or ")} info for node ${draft.node.uuid}: ${error.message}`,
    );
  }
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

function refuseInMaintenance({ node }: Draft, operation: string): void {
  if (node.maintenance)
    throw invalid(
      `The ${operation} operation can't be performed on node ${node.uuid} because it's in maintenance mode.`,
    );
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

export async function chosenDeploySteps(
  { node, context }: Pick<Draft, "node" | "context">,
  requested: ChosenStep[],
): Promise<ChosenStep[]> {
  const traits = instanceTraits(node);
  const templates = traits.length > 0 ? await context.db.get(templatesNamed(traits)) : [];
  const fromTemplates = (
    await Promise.all(templates.map((each) => maskedSteps.reveal(context.env, each)))
  ).flat();
  requireChoosable(node, [...requested, ...fromTemplates]);
  return mergeDeploySteps(requested, fromTemplates);
}

const deploying = (event: "deploy" | "rebuild"): Verb => ({
  event,
  async start(draft, { configDrive, steps = [] }) {
    refuseInMaintenance(draft, "provisioning");
    if (event === "rebuild") refuseIfProtected(draft);
    requireBridgeOf(draft.node, draft.bridges);
    if (configDrive) await attachConfigDrive(draft, configDrive);
    await requireValid(draft, "deploy", "power");
    const chosen = await chosenDeploySteps(draft, steps);
    if (event === "deploy") leaseToInstance(draft);
    draft.fire(event);
    startChosenWork(draft, "deploy", () => [
      ...workflows.deploy.steps(draft),
      ...planChosen(draft, "deploy", chosen),
    ]);
  },
});

const withSteps = (event: "clean" | "service", since: number, kind: WorkKind, target: State): Verb => ({
  event,
  since,
  start(draft, { steps = [] }) {
    if (steps.length === 0)
      throw invalid(`"${event}_steps" is required when setting target provision state to ${event}`);
    refuseInMaintenance(draft, event === "clean" ? "cleaning" : event);
    requireChoosable(draft.node, steps);
    const ordered = steps.toSorted((one, other) => (one.order ?? 0) - (other.order ?? 0));
    draft.fire(event, target);
    startChosenWork(draft, kind, () => planChosen(draft, event, ordered));
  },
});

const undeploy: Verb = {
  event: "delete",
  async start(draft) {
    refuseIfProtected(draft);
    await requireValid(draft, "power");
    draft.fire("delete");
    startWork(draft, "teardown");
  },
};

/** For an operation that only a `fake` interface offers. It has nothing to do, so it ends at once. */
const pretending = (event: Event, name: Interface, since: number, effect?: (draft: Draft) => void): Verb => ({
  event,
  since,
  start(draft) {
    if (draft.node[`${name}_interface`] !== "fake") throw unsupportedInterface(draft.node.driver, name);
    if (name === "rescue") refuseInMaintenance(draft, event);
    draft.set({ last_error: null });
    draft.fire(event);
    effect?.(draft);
    draft.fire("done");
  },
});

const verbs: Record<string, Verb> = {
  manage: {
    event: "manage",
    since: 4,
    start(draft) {
      draft.set({ clean_step: {} });
      draft.fire("manage");
      if (draft.node.provision_state === "verifying") startWork(draft, "verify");
    },
  },
  provide: {
    event: "provide",
    since: 4,
    start(draft) {
      if (draft.node.retired)
        throw invalid(
          `The providing operation is not allowed for node ${draft.node.uuid} because it is retired.`,
        );
      draft.fire("provide");
      startWork(draft, "clean");
    },
  },
  active: deploying("deploy"),
  deploy: { ...deploying("deploy"), since: 73 },
  rebuild: deploying("rebuild"),
  deleted: undeploy,
  // Upstream announces it with 1.73, but takes it at every version.
  undeploy,
  adopt: {
    event: "adopt",
    since: 17,
    start(draft) {
      draft.fire("adopt");
      startWork(draft, "adopt");
    },
  },
  abort: {
    event: "abort",
    since: 13,
    start(draft, { version }) {
      const { provision_state, work } = draft.node;
      if (provision_state === "wait call-back" && version < ABORT_DEPLOYMENT_SINCE)
        throw notAcceptable(ABORT_DEPLOYMENT_SINCE);
      if (work) return abortWork(draft, work);
      if (draft.node.maintenance)
        throw conflict(`Can not abort service on node "${draft.node.uuid}" while it is in maintenance mode.`);
      draft.fire("abort");
    },
  },
  inspect: {
    event: "inspect",
    since: 6,
    async start(draft) {
      await validateInterface(draft.context.env, draft, "inspect");
      await requireValid(draft, "power");
      draft.fire("inspect");
      draft.set({ inspection_started_at: Date.now(), inspection_finished_at: null });
      startWork(draft, "inspect");
    },
  },
  rescue: pretending("rescue", "rescue", 38),
  unrescue: pretending("unrescue", "rescue", 38),
  clean: withSteps("clean", 15, "manual-clean", "manageable"),
  service: withSteps("service", 87, "service", "active"),
  unhold: {
    event: "unhold",
    since: 85,
    start(draft) {
      if (draft.node.work) releaseWork(draft, draft.node.work);
    },
  },
};

export const verbFor = (target: string): Verb | undefined =>
  Object.hasOwn(verbs, target) ? verbs[target] : undefined;

export async function provision(draft: Draft, request: ProvisionRequest): Promise<void> {
  const { node } = draft;
  const verb = verbFor(request.target);
  // While the work only waits for the agent it holds no reservation, and abort or undeploy may end it.
  requireUnreserved(draft);
  if (!verb || !draft.can(verb.event)) {
    throw invalid(
      `The requested action "${request.target}" can not be performed on node "${node.uuid}" while it is in state "${node.provision_state}".`,
    );
  }
  await verb.start(draft, request);
}
