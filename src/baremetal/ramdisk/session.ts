/** The agent's session: lookup hands out a token, and the first heartbeat that carries it says where the agent is. */
import type { AgentAccess } from "../../bridges/protocol/commands.ts";
import type { Env } from "../../env.ts";
import { invalid, notFound } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { randomToken, sameSecret } from "../../secrets/bytes.ts";
import { open, seal } from "../../secrets/sealing.ts";
import { timestamp } from "../conventions/view.ts";
import type { Draft } from "../nodes/draft.ts";
import { MASK } from "../nodes/secrets.ts";
import type { Node } from "../nodes/store.ts";
import type { AgentSession } from "../provision/stored-work.ts";

/** The one answer for every refusal, so that a caller learns nothing about which machines exist. */
export const unknownNode = () => notFound("Resource could not be found.");

export const expectsAgent = ({ work, provision_state }: Node): boolean =>
  work?.steps.some((step) => step.name === "await-agent") || provision_state === "service wait";

const tokenOwner = (node: Node) => `${node.uuid}/agent`;
const tokenOf = (env: Env, node: Node, agent: AgentSession) => open(env, tokenOwner(node), agent.token);

export function nodeForAgent({ uuid, properties, instance_info, driver_internal_info }: Node): JsonObject {
  return { uuid, properties, instance_info, driver_internal_info };
}

export async function agentAccess(env: Env, node: Node): Promise<AgentAccess> {
  if (!node.agent?.callback)
    throw invalid("The agent has not called back since the machine was last powered on.");
  return { ...node.agent.callback, token: await tokenOf(env, node, node.agent) };
}

export function forgetAgent(draft: Draft): void {
  draft.set({ agent: null });
  draft.setInternalInfo({ agent_url: undefined, agent_secret_token: undefined });
}

/**
 * The token, or the mask if it is taken. Until its first heartbeat, the same peer may ask again:
 * otherwise an answer lost in a crash would lock the agent out for good.
 */
export async function issueToken(draft: Draft, { peer }: { peer: string | null }): Promise<string> {
  const { node, context } = draft;
  if (!expectsAgent(node)) throw unknownNode();
  if (node.agent) {
    const retrying = !node.agent.callback && peer !== null && peer === node.agent.peer;
    return retrying ? tokenOf(context.env, node, node.agent) : MASK;
  }
  const token = randomToken();
  draft.set({ agent: { token: await seal(context.env, tokenOwner(node), token), peer } });
  draft.setInternalInfo({ agent_secret_token: MASK });
  draft.note("rackwire.node.agent.lookup", { peer });
  return token;
}

export interface Heartbeat {
  token: string;
  url: string;
  ca?: string | undefined;
  version?: string | undefined;
}

/** Returns the session that the heartbeat belongs to, or throws. */
export async function checkHeartbeat(env: Env, node: Node, heartbeat: Heartbeat): Promise<AgentSession> {
  const { agent } = node;
  if (!agent || !(await sameSecret(heartbeat.token, await tokenOf(env, node, agent)))) {
    throw invalid("Invalid or missing agent token received.");
  }
  if (agent.callback && agent.callback.url !== heartbeat.url)
    throw invalid('Detected change in ramdisk provided "callback_url"');
  return agent;
}

export async function recordFirstHeartbeat(draft: Draft, heartbeat: Heartbeat): Promise<void> {
  const agent = await checkHeartbeat(draft.context.env, draft.node, heartbeat);
  if (agent.callback) return;
  const { url, ca, version } = heartbeat;
  draft.set({ agent: { ...agent, callback: { url, ca } } });
  draft.setInternalInfo({
    agent_url: url,
    agent_version: version,
    agent_last_heartbeat: timestamp(Date.now()),
  });
  draft.note("rackwire.node.agent.heartbeat", { agent_version: version });
}
