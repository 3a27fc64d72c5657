/** The last things that an agent is asked to do. */
import * as v from "valibot";
import { ApiError } from "../../../errors.ts";
import { logsName } from "../../ramdisk/logs.ts";
import { agentAccess, bridgeFollowsAgents, forgetAgent } from "../../ramdisk/session.ts";
import { givenArguments } from "../given-arguments.ts";
import { onAgent, withAgent } from "./in-band.ts";
import { BRIEF_STEP_SECONDS, type StepContext, type Steps } from "./step.ts";

const brief = { ...onAgent, timeoutSeconds: () => BRIEF_STEP_SECONDS };
const LOGS_SECONDS = 120;

/** What the history should say of it. Missing logs are no reason to fail. */
async function collectLogs(context: StepContext): Promise<string | undefined> {
  const { work, uuid } = context.node;
  const agent = await agentAccess(context);
  if (!work || !agent || !bridgeFollowsAgents(context)) return undefined;
  try {
    await context.command("agent.collect-logs", { agent });
    return `The ramdisk's logs were kept: GET /rackwire/v1/nodes/${uuid}/ramdisk-logs/${logsName(work)}`;
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return `The ramdisk's logs could not be collected: ${error.message}`;
  }
}

export const agentExitSteps: Steps<"sync" | "lock-down" | "finalize-rescue" | "collect-logs"> = {
  sync: {
    ...brief,
    label: () => ({ interface: "deploy", step: "sync_disks" }),
    async run(context) {
      const agent = await agentAccess(context);
      // One that has restarted has nothing to flush.
      return agent ? context.command("agent.sync", { agent }) : {};
    },
  },

  "lock-down": {
    ...brief,
    label: () => ({ interface: "deploy", step: "lock_down_agent" }),
    run: (context, planned) =>
      withAgent(context, planned, async (agent) => {
        await context.command("agent.lock-down", { agent });
        return { apply: forgetAgent };
      }),
  },

  "finalize-rescue": {
    ...brief,
    label: () => ({ interface: "rescue", step: "finalize_rescue" }),
    run: (context, planned) =>
      withAgent(context, planned, async (agent) => {
        const { passwordHash } = await givenArguments(context, v.object({ passwordHash: v.string() }));
        await context.command("agent.rescue", { agent, passwordHash });
        return { apply: forgetAgent };
      }),
  },

  "collect-logs": {
    label: () => ({ interface: "deploy", step: "collect_ramdisk_logs" }),
    timeoutSeconds: () => LOGS_SECONDS,
    timeoutAdvice: "",
    endsAtDeadline: true,
    async run(context) {
      const event = await collectLogs(context);
      return { apply: (draft) => event && draft.record("ramdisk_logs", event) };
    },
  },
};
