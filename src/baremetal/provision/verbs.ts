/** The targets of `PUT /v1/nodes/{node}/states/provision`: when each is allowed, and what it starts. */
import { ApiError, conflict, invalid } from "../../errors.ts";
import { requireBridgeOf } from "../conductors/placement.ts";
import { notAcceptable } from "../conventions/versions.ts";
import { type Interface, unsupportedInterface } from "../drivers/hardware-types.ts";
import { validateInterface } from "../drivers/validation.ts";
import { type Draft, nodeLocked } from "../nodes/draft.ts";
import { conceal, MASK } from "../nodes/secrets.ts";
import { abortWork, startWork } from "./progress.ts";
import type { Event } from "./state-machine.ts";
import { dropConfigDrive } from "./workflows.ts";

export interface ProvisionRequest {
  target: string;
  version: number;
  /** The R2 key of a config drive that came with the request. */
  configDrive?: string | undefined;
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

const deploying = (event: "deploy" | "rebuild"): Verb => ({
  event,
  async start(draft, { configDrive }) {
    if (draft.node.maintenance) {
      throw invalid(
        `The provisioning operation can't be performed on node ${draft.node.uuid} because it's in maintenance mode.`,
      );
    }
    if (event === "rebuild") refuseIfProtected(draft);
    requireBridgeOf(draft.node, draft.bridges);
    if (configDrive) await attachConfigDrive(draft, configDrive);
    await requireValid(draft, "deploy", "power");
    draft.fire(event);
    startWork(draft, "deploy");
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
    draft.fire(event);
    effect?.(draft);
    draft.fire("done");
  },
});

const refused = (event: Event, since: number, what: string): Verb => ({
  event,
  since,
  start() {
    throw invalid(`${what} is not supported.`);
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
        throw conflict(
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
  undeploy: { ...undeploy, since: 73 },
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
      if (work) abortWork(draft, work);
      else draft.fire("abort");
    },
  },
  inspect: pretending("inspect", "inspect", 6, (draft) =>
    draft.set({ inspection_started_at: null, inspection_finished_at: Date.now() }),
  ),
  rescue: pretending("rescue", "rescue", 38),
  unrescue: pretending("unrescue", "rescue", 38),
  clean: refused("clean", 15, "Manual cleaning"),
  service: refused("service", 87, "Servicing"),
  unhold: refused("unhold", 85, "Holding"),
};

export const verbFor = (target: string): Verb | undefined =>
  Object.hasOwn(verbs, target) ? verbs[target] : undefined;

export async function provision(draft: Draft, request: ProvisionRequest): Promise<void> {
  const { node } = draft;
  const verb = verbFor(request.target);
  // While the work only waits for the agent it holds no reservation, and abort or undeploy may end it.
  if (node.reservation !== null) throw nodeLocked(draft);
  if (!verb || !draft.can(verb.event)) {
    throw invalid(
      `The requested action "${request.target}" can not be performed on node "${node.uuid}" while it is in state "${node.provision_state}".`,
    );
  }
  draft.set({ last_error: null });
  await verb.start(draft, request);
}
