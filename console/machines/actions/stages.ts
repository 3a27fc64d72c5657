/** The requests behind each action, and how to tell that their work succeeded. */
import { api } from "../../api/client.ts";
import type { RequestOptions } from "../../api/send.ts";
import { configDriveOf, type Deployment, imagePatch } from "../forms/deployment.ts";
import { hasFailed, type Machine } from "../machine.ts";
import { nodePath, readDetail } from "../reading.ts";
import { type ActionName, wayToActive } from "./catalogue.ts";
import type { Stage } from "./runs.ts";

/** A BMC that fails its check sends the machine back to `enroll`. */
const arrived = (machine: Machine) => !hasFailed(machine) && machine.provision_state !== "enroll";
const isActive = ({ provision_state }: Machine) => provision_state === "active";

const verb =
  (target: string, doing: string, worked?: Stage["worked"], more = {}) =>
  ({ uuid }: Machine): Stage => ({
    doing,
    send: (options) => api.put(`${nodePath(uuid)}/states/provision`, { target, ...more }, options),
    worked,
  });

const power =
  (target: string, doing: string) =>
  ({ uuid }: Machine): Stage => ({
    doing,
    send: (options) => api.put(`${nodePath(uuid)}/states/power`, { target }, options),
    worked: ({ last_error }) => last_error === null,
  });

const removal =
  (below: string, doing: string) =>
  ({ uuid }: Machine): Stage => ({
    doing,
    send: (options) => api.delete(nodePath(uuid) + below, undefined, options),
  });

/** The actions that need nothing from the user but consent. */
export const STAGES = {
  manage: verb("manage", "Checking the BMC", arrived),
  inspect: verb("inspect", "Inspecting", arrived),
  provide: verb("provide", "Cleaning", ({ provision_state }) => provision_state === "available"),
  undeploy: verb("undeploy", "Undeploying", arrived),
  unrescue: verb("unrescue", "Leaving rescue", isActive),
  unhold: verb("unhold", "Resuming"),
  abort: verb("abort", "Aborting", () => true),
  powerOn: power("power on", "Powering on"),
  shutDown: power("soft power off", "Shutting down"),
  powerOff: power("power off", "Powering off"),
  reboot: power("rebooting", "Power cycling"),
  endMaintenance: removal("/maintenance", "Ending maintenance"),
  delete: removal("", "Deleting"),
} satisfies Partial<Record<ActionName, (machine: Machine) => Stage>>;

export const maintenanceStage = ({ uuid }: Machine, reason: string): Stage => ({
  doing: "Starting maintenance",
  send: (options) => api.put(`${nodePath(uuid)}/maintenance`, reason ? { reason } : {}, options),
});

type Verdicts = Record<string, { result: boolean | null; reason?: string } | undefined>;

/** Gives the machine its image, and finds what would stop the deployment before any disk is erased for it. */
export async function prepare(machine: Machine, deployment: Deployment, options?: RequestOptions) {
  const now = await readDetail(machine.uuid, options);
  if (now.provision_state !== machine.provision_state)
    throw new Error(`Its state has changed to "${now.provision_state}" meanwhile, so it was left alone.`);
  await api.patch(nodePath(now.uuid), imagePatch(now, deployment), options);
  const verdicts = await api.get<Verdicts>(`${nodePath(now.uuid)}/validate`, options);
  const fault = [verdicts.power, verdicts.deploy].find((verdict) => verdict?.result === false);
  if (fault) throw new Error(fault.reason);
}

export function deploymentStages(
  machine: Machine,
  deployment: Deployment,
  kind: "deploy" | "rebuild",
): Stage[] {
  const configdrive = configDriveOf(machine, deployment);
  const write = verb(kind, "Deploying", isActive, { configdrive })(machine);
  if (kind === "rebuild") return [write];
  return wayToActive(machine).map((each) => (each === "deploy" ? write : STAGES[each](machine)));
}
