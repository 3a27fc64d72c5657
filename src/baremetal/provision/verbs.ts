/** The targets of `PUT /v1/nodes/{node}/states/provision`: when each is allowed, and what it starts. */

import { conflict, invalid } from "../../errors.ts";
import { ownValue } from "../../json.ts";
import { usesAgent } from "../boot/deploy-implementations.ts";
import { notAcceptable } from "../conventions/versions.ts";
import { unsupportedInterface } from "../drivers/hardware-types.ts";
import { validateInterface } from "../drivers/validation.ts";
import { type Draft, requireUnreserved } from "../nodes/draft.ts";
import { requireRoomForSteps } from "./chosen-steps.ts";
import { takePlace } from "./concurrency.ts";
import { deploying, undeploy } from "./deploy-verbs.ts";
import { sealChosen } from "./given-arguments.ts";
import { abortWork, releaseWork } from "./interventions.ts";
import { beginWork } from "./progress.ts";
import { bootsAgent, isStranded } from "./sequences.ts";
import type { State } from "./state-machine.ts";
import { cleansAutomatically } from "./step-workflows.ts";
import {
  beginChosenWork,
  type ProvisionRequest,
  refuseInMaintenance,
  requireValid,
  type Verb,
} from "./verb.ts";

const ABORT_DEPLOYMENT_SINCE = 110;

const withSteps = (event: "clean" | "service", since: number, target: State): Verb => ({
  event,
  since,
  async start(draft, { steps = [], disableRamdisk }) {
    if (steps.length === 0)
      throw invalid(`"${event}_steps" is required when setting target provision state to ${event}`);
    refuseInMaintenance(draft, event === "clean" ? "cleaning" : event);
    requireRoomForSteps(draft.node, steps);
    await requireValid(draft, "power");
    if (event === "clean") await takePlace(draft, "cleaning");
    // A servicing that holds may be replaced, and the new one must then lead the machine out of the ramdisk.
    if (draft.node.work && bootsAgent(draft.node.work))
      draft.setInternalInfo({ agent_start_attempted: true });
    draft.fire(event, target);
    await beginChosenWork(draft, event, steps, disableRamdisk);
  },
});

async function checkRescuable(draft: Draft, operation: string): Promise<void> {
  if (draft.node.rescue_interface === "no-rescue") throw unsupportedInterface(draft.node.driver, "rescue");
  refuseInMaintenance(draft, operation);
  await requireValid(draft, "power");
}

const verbs: Record<string, Verb> = {
  manage: {
    event: "manage",
    since: 4,
    start(draft) {
      draft.set({ clean_step: {} });
      draft.fire("manage");
      if (draft.node.provision_state === "verifying") beginWork(draft, "verify");
    },
  },
  provide: {
    event: "provide",
    since: 4,
    async start(draft) {
      if (draft.node.retired)
        throw invalid(
          `The providing operation is not allowed for node ${draft.node.uuid} because it is retired.`,
        );
      // Upstream does not limit this verb, though it erases disks as the others do.
      if (usesAgent(draft.node) && cleansAutomatically(draft)) await takePlace(draft, "cleaning");
      draft.fire("provide");
      beginWork(draft, "clean");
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
      beginWork(draft, "adopt");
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
      draft.set({ service_step: {} });
      draft.fire("abort");
      if (isStranded(draft)) beginWork(draft, "restore");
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
      beginWork(draft, "inspect");
    },
  },
  rescue: {
    event: "rescue",
    since: 38,
    async start(draft, { passwordHash }) {
      await checkRescuable(draft, "rescuing");
      await requireValid(draft, "rescue");
      const password = { interface: "rescue", step: "finalize_rescue", args: { passwordHash } };
      const chosen = await sealChosen({ env: draft.context.env, node: draft.node }, [password]);
      draft.fire("rescue");
      beginWork(draft, "rescue", { chosen });
    },
  },
  unrescue: {
    event: "unrescue",
    since: 38,
    async start(draft) {
      await checkRescuable(draft, "unrescuing");
      draft.fire("unrescue");
      beginWork(draft, "unrescue");
    },
  },
  clean: withSteps("clean", 15, "manageable"),
  service: withSteps("service", 87, "active"),
  unhold: {
    event: "unhold",
    since: 85,
    start(draft) {
      if (draft.node.work) releaseWork(draft, draft.node.work);
    },
  },
};

export const VERB_NAMES = Object.keys(verbs);

export const verbFor = (target: string): Verb | undefined => ownValue(verbs, target);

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
