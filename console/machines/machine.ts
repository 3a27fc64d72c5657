/** A bare metal node as the console reads it, and what its state means to an operator. */
import * as v from "valibot";
import { STATES, type State } from "../../src/baremetal/provision/state-machine.ts";

const text = v.nullable(v.string());
const dictionary = v.record(v.string(), v.unknown());

/** A lessee is sent a notice in place of these fields, which must not pass for an error or a lock. */
const guarded = v.pipe(
  text,
  v.transform((value) => (value !== null && /^\*\* (Value )?Redacted /.test(value) ? null : value)),
);

export const isState = (value: unknown): value is State => STATES.some((state) => state === value);
const state = v.custom<State>(isState);

const step = v.object({
  interface: v.optional(v.string()),
  step: v.optional(v.string()),
  abort_after: v.optional(v.boolean()),
});
export type Step = v.InferOutput<typeof step>;

/** What a row of the table shows, and what decides its actions. Lists ask for exactly these fields. */
export const machineSchema = v.object({
  uuid: v.string(),
  name: text,
  description: text,
  driver: v.string(),
  resource_class: text,
  owner: text,
  conductor_group: v.string(),
  provision_state: state,
  power_state: text,
  target_power_state: text,
  reservation: guarded,
  last_error: guarded,
  maintenance: v.boolean(),
  protected: v.boolean(),
  retired: v.boolean(),
  disable_power_off: v.boolean(),
  instance_uuid: text,
  clean_step: step,
  deploy_step: step,
  service_step: step,
});
export type Machine = v.InferOutput<typeof machineSchema>;

const steps = v.fallback(v.array(step), []);
const position = v.fallback(v.nullable(v.number()), null);

export const detailSchema = v.object({
  ...machineSchema.entries,
  target_provision_state: text,
  provision_updated_at: text,
  created_at: v.string(),
  inspection_finished_at: text,
  lessee: text,
  conductor: text,
  instance_name: text,
  parent_node: text,
  boot_mode: text,
  health: text,
  fault: text,
  maintenance_reason: text,
  protected_reason: text,
  retired_reason: text,
  traits: v.array(v.string()),
  properties: dictionary,
  extra: dictionary,
  driver_info: dictionary,
  instance_info: dictionary,
  boot_interface: text,
  deploy_interface: text,
  network_interface: text,
  console_interface: text,
  console_enabled: v.boolean(),
  driver_internal_info: v.pipe(
    dictionary,
    v.transform((info) =>
      Object.fromEntries(
        ["clean", "deploy", "service"].map((kind) => [
          kind,
          { steps: v.parse(steps, info[`${kind}_steps`]), at: v.parse(position, info[`${kind}_step_index`]) },
        ]),
      ),
    ),
  ),
});
export type MachineDetail = v.InferOutput<typeof detailSchema>;

export const nameOf = ({ name, uuid }: Pick<Machine, "name" | "uuid">): string => name ?? uuid;

export const hasFailed = ({ provision_state }: { provision_state: string }): boolean =>
  /(failed|error)$/.test(provision_state);

/** Work is under way, though it may only be waiting. */
export const isWorking = ({ provision_state }: { provision_state: string }): boolean =>
  /(ing|wait|call-back|hold)$/.test(provision_state);

/** An operation holds the machine, and the API refuses any other. */
export const isLocked = (machine: Machine): boolean =>
  machine.reservation !== null ||
  machine.target_power_state !== null ||
  machine.provision_state.endsWith("ing");

export const isBusy = (machine: Machine): boolean => isWorking(machine) || isLocked(machine);

export const needsAttention = (machine: Machine): boolean =>
  hasFailed(machine) || machine.last_error !== null || machine.provision_state.endsWith("hold");

/** Which of the three lists of steps the machine is working through, or failed in. */
export function stepKindOf({ provision_state }: Machine): "clean" | "deploy" | "service" | undefined {
  if (provision_state.startsWith("clean")) return "clean";
  if (provision_state.startsWith("servic")) return "service";
  return /^(deploy|wait call-back)/.test(provision_state) ? "deploy" : undefined;
}

export function currentStep(machine: Machine): Step | undefined {
  const kind = stepKindOf(machine);
  return kind && machine[`${kind}_step`].step ? machine[`${kind}_step`] : undefined;
}

const STEP_TITLES = new Map([
  ["cache_image", "Download and verify the image"],
  ["deploy", "Boot the agent"],
  ["wait_for_agent", "Wait for the agent"],
  ["erase_devices_metadata", "Erase partition tables"],
  ["erase_devices", "Erase disks"],
  ["write_image", "Write the image"],
  ["prepare_instance_boot", "Make the disk bootable"],
  ["tear_down_agent", "Shut the agent down"],
  ["switch_to_tenant_network", "Switch to the tenant's network"],
  ["boot_instance", "Boot the image"],
]);

/** `cpu_arch` becomes "Cpu arch". */
export const sentence = (name: string): string =>
  name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

export const titleOfStep = ({ step = "" }: Step): string => STEP_TITLES.get(step) ?? sentence(step);
