import * as v from "valibot";
import { invalid } from "../../errors.ts";
import { object } from "../conventions/scalars.ts";
import type { Draft } from "../nodes/draft.ts";
import { givenArguments } from "../provision/given-arguments.ts";
import { execute, onAgent } from "../provision/steps/in-band.ts";
import { namedStepSeconds, type StepResult, type StepsOf } from "../provision/steps/step.ts";
import { recordRaid } from "../raid/result.ts";
import { type AgentRaidStep, appliedRaid, targetOf } from "./raid-interface.ts";
import { requireNewBridge } from "./session.ts";

function keepResult(result: unknown): StepResult {
  if (v.is(v.object({ logical_disks: v.array(object) }), result))
    return { apply: (draft) => recordRaid(draft, result) };
  throw invalid(
    'The agent built no RAID. Its own hardware manager builds only logical disks whose controller is "software".',
  );
}

/** The root device hint named a volume that is gone. */
function forgetRaid(draft: Draft): void {
  const { root_device: _gone, ...properties } = draft.node.properties;
  draft.set({ raid_config: {}, properties });
}

export const agentRaidSteps: StepsOf<AgentRaidStep> = {
  "agent-raid": {
    ...onAgent,
    label: ({ step }) => ({ interface: "raid", step }),
    timeoutSeconds: (settings, { kind }) => namedStepSeconds(settings, kind),
    async run(context, planned) {
      requireNewBridge(context, "tell what RAID the agent has built");
      const call = {
        kind: planned.kind,
        interface: "raid",
        step: planned.step,
        args: {},
        onResult: keepResult,
      };
      if (planned.step === "create_configuration")
        return execute(context, planned, {
          ...call,
          node: { target_raid_config: targetOf(context.node, planned.volumes) },
        });
      if (planned.step === "apply_configuration")
        return execute(context, planned, { ...call, args: await givenArguments(context, appliedRaid) });
      return execute(context, planned, { ...call, onResult: () => ({ apply: forgetRaid }) });
    },
  },
};
