/** Steps that touch no machine: pauses, and what fake hardware pretends to do. */
import { BRIEF_STEP_SECONDS, instant, neverEnds, type Steps } from "./step.ts";

export const localSteps: Steps<"cancel" | "mark-stranded" | "pretend" | "pretend-power" | "hold" | "wait"> = {
  cancel: {
    label: () => ({ interface: "deploy", step: "cancel_commands" }),
    timeoutSeconds: () => BRIEF_STEP_SECONDS,
    timeoutAdvice: "Check the bridge's log.",
    run: ({ command }) => command("commands.cancel", {}),
  },

  "mark-stranded": instant({
    label: () => ({ interface: "deploy", step: "mark_stranded" }),
    instantly(draft, { stranded }) {
      // A clean-up goes on past a power-on that failed.
      if (stranded || draft.node.power_state !== "power off")
        draft.setInternalInfo({ agent_start_attempted: stranded || undefined });
    },
  }),

  pretend: instant({ label: ({ name: _name, ...label }) => label, instantly: () => undefined }),
  "pretend-power": instant({
    label: ({ state }) => ({ interface: "power", step: state.replace(" ", "_") }),
    instantly: (draft, { state }) => draft.set({ power_state: state }),
  }),

  hold: {
    ...neverEnds,
    label: () => ({ interface: "deploy", step: "hold" }),
    // Only `unhold` or `abort` ends it.
    timeoutSeconds: () => 100 * 365 * 86_400,
    enters: "hold",
  },
  wait: {
    ...neverEnds,
    label: () => ({ interface: "deploy", step: "wait" }),
    timeoutSeconds: (_settings, { seconds }) => seconds,
    enters: "wait",
    endsAtDeadline: true,
  },
};
