/** Why a node is as it is, from its record and its latest events. */
import * as v from "valibot";
import type { Event } from "../src/events/event-schema.ts";
import { textOrNull } from "../src/json.ts";
import type { Bridge } from "./bridge-command.ts";
import { handleOf, hasFailed, isHeld, nodeSummary, problemOf } from "./node-condition.ts";

const maybe = v.nullable(v.string());
const step = v.object({ interface: v.optional(v.string()), step: v.optional(v.string()) });

export const nodeDetail = v.object({
  ...nodeSummary.entries,
  driver: v.string(),
  conductor_group: v.string(),
  target_provision_state: maybe,
  provision_updated_at: maybe,
  created_at: v.string(),
  power_state: maybe,
  target_power_state: maybe,
  reservation: v.pipe(
    maybe,
    v.transform((text) => (text?.startsWith("** Redacted") ? null : text)),
  ),
  retired: v.boolean(),
  clean_step: step,
  deploy_step: step,
  service_step: step,
});
type Node = v.InferOutput<typeof nodeDetail>;

/** The one that is running, or that has failed. */
function shownStep({ deploy_step, clean_step, service_step }: Node): string | null {
  const shown = [deploy_step, clean_step, service_step].find((each) => each.step);
  return shown ? `${shown.interface}.${shown.step}` : null;
}

/** `events` are the node's own, newest first. */
function activityOf(node: Node, events: Event[]) {
  const isProvisioning = node.target_provision_state !== null && !hasFailed(node);
  if (!isProvisioning && !node.target_power_state && !node.reservation) return null;
  const latest = (pattern: RegExp) => events.find(({ type }) => pattern.test(type));
  const isWaiting = node.provision_state.includes("wait");
  // The node shows only the larger step that this wait is part of, but it is what follows a change of power.
  const isBooting = isWaiting && textOrNull(latest(/\.step\.end$/)?.payload.step)?.startsWith("power.");
  const stage = latest(/\.(boot\.stage|agent\.heartbeat|provision_set\.(end|error))$/)?.payload.stage;
  const awaited = isBooting
    ? "the machine to boot the ramdisk, and its agent to call back"
    : "the step to finish on the machine";
  const errand = node.target_power_state
    ? `reach ${node.target_power_state}`
    : (textOrNull(latest(/\.operation\.start$/)?.payload.operation) ?? "finish an operation");
  return {
    goal: isProvisioning ? `become ${node.target_provision_state}` : errand,
    step: isProvisioning ? shownStep(node) : null,
    since:
      latest(/\.(step\.|provision_set\.|power_set\.start|operation\.start)/)?.time ??
      node.provision_updated_at,
    waiting_for: isHeld(node) ? "somebody to release it" : isWaiting ? awaited : null,
    boot_stage: isBooting ? textOrNull(stage) : null,
  };
}

function failureOf(node: Node, events: Event[]) {
  if (!hasFailed(node) && !node.last_error) return null;
  // A clean-up can fail too, so it is the first error of the latest work that tells.
  const work = events.find(({ type }) => type.startsWith("rackwire.node.step."))?.payload.work;
  const first = events.findLast(
    ({ type, payload }) => type === "rackwire.node.step.error" && payload.work === work,
  );
  const cause = textOrNull(first?.payload.cause);
  const isCause = first && (node.last_error ?? "").includes(cause?.slice(0, 100) ?? "");
  const told = isCause
    ? first
    : events.find(
        ({ level, payload }) => level === "error" && (payload.last_error ?? null) === node.last_error,
      );
  return {
    step: isCause ? textOrNull(first.payload.step) : hasFailed(node) ? shownStep(node) : null,
    cause: node.last_error,
    time: told?.time ?? null,
    request_id: told?.request_id ?? null,
  };
}

/** `bridges` is null for a user who may not see them. */
function bridgeOf(node: Node, bridges: Bridge[] | null) {
  const capable = (each: Bridge) =>
    each.conductor_group === node.conductor_group && each.hardware_types.includes(node.driver);
  const own = bridges?.find((each) => (node.conductor ? each.name === node.conductor : capable(each)));
  return {
    name: node.conductor ?? own?.name ?? null,
    /** Work stays with its bridge while that is away, so a name alone does not tell. */
    connected: node.conductor === null ? false : (own?.connected ?? null),
    disconnected_at: own?.connected === false ? own.disconnected_at : null,
  };
}

const NODE = "openstack baremetal node";
const RETRY = "tries again, once the cause is mended";
type Advice = [command: string, reason: string];

const BY_STATE: Record<string, Advice[]> = {
  enroll: [[`${NODE} manage`, "checks the BMC's address and credentials"]],
  manageable: [
    [`${NODE} provide`, "makes it available, after any automated cleaning, which erases its disks"],
  ],
  available: [["rackwire provision", "deploys the image in its instance_info, or that of --image"]],
  error: [[`${NODE} undeploy`, RETRY]],
  "inspect failed": [[`${NODE} inspect`, RETRY]],
  "clean failed": [[`${NODE} manage`, "makes it manageable, to be cleaned or provided again"]],
  "adopt failed": [[`${NODE} adopt`, RETRY]],
  "deploy failed": [
    ["rackwire provision", RETRY],
    [`${NODE} undeploy`, "gives up, and may erase its disks"],
  ],
  "rescue failed": [[`${NODE} unrescue`, "boots its own system again"]],
  "unrescue failed": [[`${NODE} unrescue`, RETRY]],
  "service failed": [[`${NODE} abort`, "makes it active again as it is"]],
  rescue: [[`${NODE} unrescue`, "boots its own system again"]],
};

function adviceFor(node: Node, activity: ReturnType<typeof activityOf>): Advice[] {
  if (node.fault === "power failure")
    return [
      [
        `${NODE} show --fields driver_info --`,
        "shows the BMC to check. The node leaves maintenance once its power can be read",
      ],
    ];
  const leave: Advice[] = node.maintenance
    ? [[`${NODE} maintenance unset`, "ends the maintenance, which holds back most work"]]
    : [];
  const abort: Advice = [`${NODE} abort`, "stops the work"];
  if (isHeld(node)) return [...leave, [`${NODE} unhold`, "lets the work go on"], abort];
  if (activity) {
    const watch: Advice = ["rackwire events --follow --node", "shows each step as it ends"];
    return [...leave, watch, ...(activity.waiting_for ? [abort] : [])];
  }
  if (node.retired && node.provision_state === "manageable")
    return [...leave, [`${NODE} unset --retired`, "lets it be made available again"]];
  return [...leave, ...(BY_STATE[node.provision_state] ?? [])];
}

/** `timeline` is oldest first. */
export function explain(node: Node, timeline: Event[], bridges: Bridge[] | null) {
  const own = timeline.filter(({ resource_id }) => resource_id === node.uuid).reverse();
  const activity = activityOf(node, own);
  const bridge = bridgeOf(node, bridges);
  const isCutOff = bridge.connected === false;
  const next = adviceFor(node, activity).map(([command, reason]) => ({
    command: `${command} ${handleOf(node)}`,
    reason,
  }));
  if (isCutOff && bridges)
    next.unshift({
      command: "rackwire bridge list",
      reason: "shows which bridge to start; nothing reaches the machine without one",
    });
  return {
    uuid: node.uuid,
    name: node.name,
    verdict:
      problemOf(node) || isCutOff ? ("attention" as const) : activity ? ("busy" as const) : ("ok" as const),
    provision_state: node.provision_state,
    since: node.provision_updated_at ?? node.created_at,
    power_state: node.power_state,
    health: node.health,
    activity,
    failure: failureOf(node, own),
    maintenance: node.maintenance ? { reason: node.maintenance_reason, fault: node.fault } : null,
    bridge,
    next,
  };
}

export type Explanation = ReturnType<typeof explain>;
