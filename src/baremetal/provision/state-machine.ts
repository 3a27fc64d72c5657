/** The provision state machine, as data. Events that users cannot send are fired by the work itself. */

const machine = {
  enroll: { on: { manage: "verifying" } },
  verifying: { target: "manageable", on: { done: "manageable", fail: "enroll" } },
  manageable: { on: { provide: "cleaning", clean: "cleaning", inspect: "inspecting", adopt: "adopting" } },
  available: { on: { deploy: "deploying", manage: "manageable" } },
  active: { on: { delete: "deleting", rebuild: "deploying", rescue: "rescuing", service: "servicing" } },
  error: { on: { delete: "deleting", rebuild: "deploying" } },

  inspecting: {
    target: "manageable",
    on: { done: "manageable", fail: "inspect failed", wait: "inspect wait" },
  },
  "inspect wait": {
    target: "manageable",
    on: { done: "manageable", resume: "inspecting", fail: "inspect failed", abort: "inspect failed" },
  },
  "inspect failed": { target: "manageable", on: { inspect: "inspecting", manage: "manageable" } },

  cleaning: {
    target: "available",
    on: {
      done: "available",
      manage: "manageable",
      fail: "clean failed",
      wait: "clean wait",
      hold: "clean hold",
    },
  },
  "clean wait": {
    target: "available",
    on: { resume: "cleaning", fail: "clean failed", abort: "clean failed", hold: "clean hold" },
  },
  "clean hold": { target: "available", on: { unhold: "clean wait", abort: "clean failed" } },
  "clean failed": { target: "available", on: { manage: "manageable" } },

  deploying: {
    target: "active",
    on: { done: "active", fail: "deploy failed", wait: "wait call-back", hold: "deploy hold" },
  },
  "wait call-back": {
    target: "active",
    on: {
      resume: "deploying",
      fail: "deploy failed",
      abort: "deploy failed",
      hold: "deploy hold",
      delete: "deleting",
    },
  },
  "deploy hold": { target: "active", on: { unhold: "wait call-back", abort: "deploy failed" } },
  "deploy failed": {
    target: "active",
    on: { deploy: "deploying", rebuild: "deploying", delete: "deleting" },
  },
  deleting: { target: "available", on: { clean: "cleaning", fail: "error" } },

  adopting: { target: "active", on: { done: "active", fail: "adopt failed" } },
  "adopt failed": { target: "active", on: { adopt: "adopting", manage: "manageable" } },

  rescue: { on: { rescue: "rescuing", unrescue: "unrescuing", delete: "deleting" } },
  rescuing: { target: "rescue", on: { done: "rescue", fail: "rescue failed", wait: "rescue wait" } },
  "rescue wait": {
    target: "rescue",
    on: { resume: "rescuing", fail: "rescue failed", abort: "rescue failed", delete: "deleting" },
  },
  "rescue failed": {
    target: "rescue",
    on: { rescue: "rescuing", unrescue: "unrescuing", delete: "deleting" },
  },
  unrescuing: { target: "active", on: { done: "active", fail: "unrescue failed" } },
  "unrescue failed": {
    target: "active",
    on: { rescue: "rescuing", unrescue: "unrescuing", delete: "deleting" },
  },

  servicing: {
    target: "active",
    on: { done: "active", fail: "service failed", wait: "service wait", hold: "service hold" },
  },
  "service wait": {
    target: "active",
    on: {
      resume: "servicing",
      fail: "service failed",
      abort: "service failed",
      hold: "service hold",
      delete: "deleting",
    },
  },
  "service hold": {
    target: "active",
    on: { unhold: "service wait", service: "servicing", fail: "service failed", abort: "service failed" },
  },
  "service failed": {
    target: "active",
    on: {
      service: "servicing",
      abort: "active",
      rescue: "rescuing",
      delete: "deleting",
      wait: "service wait",
      hold: "service hold",
    },
  },
} as const;

type Machine = typeof machine;
export type State = keyof Machine;
export type Event = { [Each in State]: keyof Machine[Each]["on"] }[State];

const states: Record<State, { target?: State; on: Partial<Record<Event, State>> }> = machine;

export const STATES = Object.keys(machine);

export const nextState = (state: State, event: Event): State | undefined => states[state].on[event];

/** Where a node in this state is heading. Null in a stable state. */
export const targetOf = (state: State): State | null => states[state].target ?? null;

const isMoving = (state: State) => /(ing|wait|call-back)$/.test(state);

/** The last word of the transition's notification. */
export function phaseOf(event: Event, from: State, to: State): "start" | "end" | "success" | "error" {
  if (event === "fail") return "error";
  if (isMoving(from) === isMoving(to)) return "success";
  return isMoving(to) ? "start" : "end";
}

/** A node in any other must be in maintenance to be deleted. */
export const DELETABLE_STATES: State[] = ["enroll", "manageable", "available", "adopt failed"];
