/** Steps that need no bridge: pauses, and what fake hardware pretends to do. */
import { replaceSettings } from "../../bios/store.ts";
import { NotYet, type Step, type Steps } from "./step.ts";

const never = { run: () => Promise.reject(new NotYet()), timeoutAdvice: "Nothing called back." };

/** It is done within the change that reaches it, so it never runs or times out. */
const instant = <Planned>(parts: Required<Pick<Step<Planned>, "label" | "instantly">>): Step<Planned> => ({
  ...never,
  ...parts,
  timeoutSeconds: () => 0,
});

export const localSteps: Steps<"pretend" | "pretend-power" | "pretend-bios" | "hold" | "wait" | "stall"> = {
  pretend: instant({ label: ({ name: _name, ...label }) => label, instantly: () => undefined }),
  "pretend-power": instant({
    label: ({ state }) => ({ interface: "power", step: state.replace(" ", "_") }),
    instantly: (draft, { state }) => draft.set({ power_state: state }),
  }),
  "pretend-bios": instant({
    label: () => ({ interface: "bios", step: "apply_configuration" }),
    instantly: (draft, { settings }) => void draft.writes.push(...replaceSettings(draft.node.uuid, settings)),
  }),

  hold: {
    ...never,
    label: () => ({ interface: "deploy", step: "hold" }),
    // Only `unhold` or `abort` ends it.
    timeoutSeconds: () => 100 * 365 * 86_400,
    enters: "hold",
  },
  wait: {
    ...never,
    label: () => ({ interface: "deploy", step: "wait" }),
    timeoutSeconds: (_settings, { seconds }) => seconds,
    enters: "wait",
    endsAtDeadline: true,
  },
  stall: {
    ...never,
    label: () => ({ interface: "vendor", step: "trigger_servicewait", abortable: false }),
    timeoutSeconds: (settings) => settings.ramdisk_callback_timeout_seconds,
    enters: "wait",
  },
};
