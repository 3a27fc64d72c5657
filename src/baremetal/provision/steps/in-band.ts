/** What all steps that go through the agent share: it may be absent, restart under them, or change its version. */

import * as v from "valibot";
import type { AgentAccess, Setback } from "../../../bridges/protocol/commands.ts";
import { invalid } from "../../../errors.ts";
import type { JsonObject } from "../../../json.ts";
import { reveal } from "../../nodes/secrets.ts";
import { isGenericStep } from "../../ramdisk/agent-offers.ts";
import { machineForAgent } from "../../ramdisk/agent-view.ts";
import { agentAccess, bridgeFollowsAgents } from "../../ramdisk/session.ts";
import { hasConfigDrive } from "../config-drive.ts";
import { isErasure } from "../erasure.ts";
import { givenArguments, secretsIn } from "../given-arguments.ts";
import { purposeOf, rebootAgent } from "../sequences.ts";
import type { NodeStep, StepKind } from "../stored-work.ts";
import type { StepContext, StepResult } from "./step.ts";

/** More than this in one work is a loop. */
const MOST_SETBACKS = 10;

export const onAgent = {
  enters: "wait",
  inBand: true,
  timeoutAdvice: "Check the agent's output on the machine's console.",
} as const;

/** Puts the step off until the agent can take it. */
function tryAgain(context: StepContext, planned: NodeStep, setback: Setback, kind?: StepKind): StepResult {
  const { work, power_state } = context.node;
  const setbacks = (work?.setbacks ?? 0) + (setback === "absent" ? 0 : 1);
  if (setbacks > MOST_SETBACKS) {
    throw invalid(
      `The agent restarted or changed its version more than ${MOST_SETBACKS} times. Check the machine's console and the ramdisk's hardware managers.`,
    );
  }
  const first: NodeStep[] =
    setback === "changed" && kind
      ? [{ name: "discover", kind, again: true }]
      : power_state === "power off"
        ? rebootAgent(context, purposeOf(work))
        : [{ name: "await-agent" }];
  return { postponed: true, learned: { setbacks }, discovered: [...first, planned] };
}

/** For a command that is safe to send again to the next agent. */
export async function withAgent(
  context: StepContext,
  planned: NodeStep,
  send: (agent: AgentAccess) => Promise<StepResult & { setback?: Setback | undefined }>,
): Promise<StepResult> {
  const agent = await agentAccess(context);
  const { setback, ...result } = agent ? await send(agent) : { setback: "absent" as const };
  return setback ? tryAgain(context, planned, setback) : result;
}

interface Execution {
  kind: StepKind;
  interface: string;
  step: string;
  /** In place of the user's. */
  args?: JsonObject;
  /** In place of these fields of the node. */
  node?: JsonObject;
  /** Gets what the step returned, if that is wanted. */
  onResult?(result: unknown): StepResult;
}

/** Runs one of the agent's own steps. */
export async function execute(context: StepContext, planned: NodeStep, call: Execution): Promise<StepResult> {
  const agent = await agentAccess(context);
  // With no agent the bridge is still asked, since only it knows whether the last one had begun the step.
  if (!agent && !bridgeFollowsAgents(context)) return tryAgain(context, planned, "absent");
  const args = call.args ?? (await givenArguments(context, v.record(v.string(), v.unknown())));
  const { node, ports } = machineForAgent(context);
  const { setback, result, erased } = await context.command("agent.run-step", {
    agent,
    node: { ...node, ...call.node },
    ports,
    kind: call.kind,
    step: { interface: call.interface, step: call.step, args },
    versions: context.node.work?.agentVersions,
    configDrive:
      call.kind === "deploy" &&
      context.node.deploy_interface === "custom-agent" &&
      hasConfigDrive(context.node, await reveal(context.env, context.node, "instance_info")),
    secrets: secretsIn(args),
    wantsResult: call.onResult !== undefined,
    wantsDisks: isErasure(planned),
    patienceSeconds: context.settings.ramdisk_callback_timeout_seconds,
    reportsSetbacks: true,
  });
  if (!setback) return call.onResult?.(result) ?? { erased };
  // A vendor's step may end by restarting the machine. An erasure that was cut short must not pass for done.
  const isDone = setback === "restarted" && !isGenericStep(call.step);
  return isDone ? { discovered: [{ name: "await-agent" }] } : tryAgain(context, planned, setback, call.kind);
}
