/** What can be done to a machine, and why not. The states come from the API's own state machine. */
import { DELETABLE_STATES, type Event, nextState } from "../../../src/baremetal/provision/state-machine.ts";
import { isBusy, isLocked, type Machine } from "../machine.ts";

/** Says what stands in the way, to follow the machine's name. */
type Obstacle = (machine: Machine) => string | false;

const locked: Obstacle = (machine) => isLocked(machine) && "is busy";
const busy: Obstacle = (machine) => isBusy(machine) && "is busy";
const inMaintenance: Obstacle = ({ maintenance }) => maintenance && "is in maintenance";
const isProtected: Obstacle = (machine) => machine.protected && "is protected";
const retired: Obstacle = (machine) => machine.retired && "is retired";
const mustStayOn: Obstacle = ({ disable_power_off }) => disable_power_off && "must stay on";
const wrongState = ({ provision_state }: Machine) => `is in the state "${provision_state}"`;

const lacks =
  (event: Event): Obstacle =>
  (machine) =>
    nextState(machine.provision_state, event) === undefined && wrongState(machine);

const powerIs =
  (power: "on" | "off"): Obstacle =>
  ({ power_state }) =>
    power_state === `power ${power}` && `is ${power}`;

export type WayStep = "manage" | "provide" | "deploy";

/** The verbs that take a machine from this state to `active`. Empty if none do. */
export function wayToActive({ provision_state }: Machine): WayStep[] {
  const way: WayStep[] = ["manage", "provide", "deploy"];
  const first = way.findLastIndex((verb) => nextState(provision_state, verb) !== undefined);
  return first < 0 ? [] : way.slice(first);
}

export interface Action {
  label: string;
  group: "Provisioning" | "Power" | "Record";
  /** What it does, in a few words. */
  hint: string;
  obstacles: Obstacle[];
  /** What is lost by it. An action that has one is confirmed first. */
  warning?: string;
}

const actions = {
  manage: {
    label: "Manage",
    group: "Provisioning",
    hint: "Check the BMC, and keep out of the pool",
    obstacles: [lacks("manage"), locked],
  },
  inspect: {
    label: "Inspect",
    group: "Provisioning",
    hint: "Find out what hardware it has",
    obstacles: [lacks("inspect"), locked],
    warning:
      "A machine that is inspected by the agent is restarted, and then switched off. Disks are not touched.",
  },
  provide: {
    label: "Provide",
    group: "Provisioning",
    hint: "Erase the disks, and make available",
    obstacles: [lacks("provide"), locked, retired],
    warning: "Cleaning erases every disk. This cannot be undone.",
  },
  deploy: {
    label: "Deploy",
    group: "Provisioning",
    hint: "Write an image, and boot it",
    obstacles: [
      (machine) => wayToActive(machine).length === 0 && wrongState(machine),
      busy,
      inMaintenance,
      (machine) => wayToActive(machine).includes("provide") && retired(machine),
    ],
  },
  rebuild: {
    label: "Rebuild",
    group: "Provisioning",
    hint: "Write an image over the one it has",
    obstacles: [lacks("rebuild"), locked, inMaintenance, isProtected],
  },
  undeploy: {
    label: "Undeploy",
    group: "Provisioning",
    hint: "Switch off, erase, and make available",
    obstacles: [lacks("delete"), locked, isProtected],
    warning: "The power is cut, and cleaning erases every disk. This cannot be undone.",
  },
  unhold: {
    label: "Resume",
    group: "Provisioning",
    hint: "Go on past the hold",
    obstacles: [lacks("unhold"), locked],
  },
  unrescue: {
    label: "Leave rescue",
    group: "Provisioning",
    hint: "Boot from the disk again",
    obstacles: [lacks("unrescue"), locked, inMaintenance],
    warning: "The machine is restarted, which ends the rescue session.",
  },
  abort: {
    label: "Abort",
    group: "Provisioning",
    hint: "End the work that is under way",
    obstacles: [lacks("abort"), locked],
    warning:
      "The work is left unfinished, and the power may be cut. A step that cannot be interrupted runs to its end first.",
  },
  powerOn: { label: "Power on", group: "Power", hint: "Switch on", obstacles: [busy, powerIs("on")] },
  shutDown: {
    label: "Shut down",
    group: "Power",
    hint: "Ask the system to switch off",
    obstacles: [busy, powerIs("off"), mustStayOn],
    warning: "The operating system is asked to shut down, which stops all that runs on it.",
  },
  powerOff: {
    label: "Power off",
    group: "Power",
    hint: "Cut the power",
    obstacles: [busy, powerIs("off"), mustStayOn],
    warning: "The power is cut at once, with no shutdown. Data that is not yet on disk is lost.",
  },
  reboot: {
    label: "Power cycle",
    group: "Power",
    hint: "Cut the power, and switch on again",
    obstacles: [busy, powerIs("off")],
    warning: "The power is cut at once, with no shutdown. Data that is not yet on disk is lost.",
  },
  startMaintenance: {
    label: "Start maintenance",
    group: "Record",
    hint: "Stop deployments and power sync",
    obstacles: [inMaintenance],
  },
  endMaintenance: {
    label: "End maintenance",
    group: "Record",
    hint: "Return to normal use",
    obstacles: [({ maintenance }) => !maintenance && "is not in maintenance"],
  },
  delete: {
    label: "Delete",
    group: "Record",
    hint: "Remove from Rackwire",
    obstacles: [
      isProtected,
      // Maintenance lifts the rest, which is how a machine that has died is removed.
      (machine) =>
        !machine.maintenance && !DELETABLE_STATES.includes(machine.provision_state) && wrongState(machine),
      (machine) => !machine.maintenance && machine.instance_uuid !== null && "has an instance",
      (machine) => !machine.maintenance && locked(machine),
    ],
    warning:
      "The record is removed for good, with its BMC credentials, ports, inventory and history. Disks are not erased.",
  },
} satisfies Record<string, Action>;

export type ActionName = keyof typeof actions;
export const ACTIONS: Record<ActionName, Action> = actions;
// `Object.keys` forgets the keys' type.
export const ACTION_NAMES = Object.keys(actions) as ActionName[];

export function obstacleTo(name: ActionName, machine: Machine): string | undefined {
  for (const obstacle of ACTIONS[name].obstacles) {
    const found = obstacle(machine);
    if (found) return found;
  }
  return undefined;
}

export const allows = (machine: Machine, name: ActionName): boolean =>
  obstacleTo(name, machine) === undefined;
