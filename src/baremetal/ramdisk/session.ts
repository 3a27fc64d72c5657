/** The agent's session: lookup hands out a token, and the first heartbeat that carries it says where the agent is. */
import { AGENT_STEPS_FEATURE, type AgentAccess } from "../../bridges/protocol/commands.ts";
import type { Env } from "../../env.ts";
import { invalid, notFound } from "../../errors.ts";
import { randomToken, sameSecret } from "../../secrets/bytes.ts";
import { open, seal } from "../../secrets/sealing.ts";
import { bridgeOf } from "../conductors/placement.ts";
import { toBoolean } from "../conventions/scalars.ts";
import { timestamp } from "../conventions/view.ts";
import type { Draft } from "../nodes/draft.ts";
import { MASK } from "../nodes/secrets.ts";
import type { Node } from "../nodes/store.ts";
import type { World } from "../nodes/world.ts";
import type { State } from "../provision/state-machine.ts";
import type { AgentSession } from "../provision/stored-work.ts";

/** The one answer for every refusal, so that a caller learns nothing about which machines exist. */
export const unknownNode = () => notFound("Resource could not be found.");

type Idling = Pick<World, "node" | "settings">;

const IDLE_STATES: State[] = ["enroll", "verifying", "manageable", "available"];

/** A managed network deletes the agent's port, and so its address, when each work ends. */
export const usesFastTrack = ({ node, settings }: Idling): boolean =>
  node.network_interface === "noop" && (toBoolean(node.driver_info.fast_track) ?? settings.fast_track);

export const mayIdleInAgent = (world: Idling): boolean =>
  usesFastTrack(world) && IDLE_STATES.includes(world.node.provision_state) && world.node.last_error === null;

export const expectsAgent = (world: Idling): boolean =>
  world.node.work?.steps.some((step) => step.name === "await-agent") ||
  world.node.provision_state === "service wait" ||
  mayIdleInAgent(world);

export const bridgeFollowsAgents = ({ node, bridges }: World): boolean =>
  bridgeOf(node, bridges)?.features.includes(AGENT_STEPS_FEATURE) ?? false;

export function requireNewBridge(world: World, task: string): void {
  const bridge = bridgeOf(world.node, world.bridges);
  if (bridge && !bridgeFollowsAgents(world))
    throw invalid(
      `Bridge ${bridge.name} cannot ${task}. Upgrade it, and check that its config has [netboot].`,
    );
}

const tokenOwner = (node: Node) => `${node.uuid}/agent`;
const tokenOf = (env: Env, node: Node, agent: AgentSession) => open(env, tokenOwner(node), agent.token);

export const sealBootToken = ({ env, node }: { env: Env; node: Node }, token: string) =>
  seal(env, tokenOwner(node), token);

export const openBootToken = async ({ env, node }: { env: Env; node: Node }) =>
  node.work?.bootToken && open(env, tokenOwner(node), node.work.bootToken);

/** Undefined unless an agent has called back since the machine last started. */
export async function agentAccess({ env, node }: { env: Env; node: Node }): Promise<AgentAccess | undefined> {
  return node.agent?.callback && { ...node.agent.callback, token: await tokenOf(env, node, node.agent) };
}

export function forgetAgent(draft: Draft): void {
  draft.set({ agent: null });
  draft.setInternalInfo({ agent_url: undefined, agent_secret_token: undefined });
}

export interface Lookup {
  peer: string | null;
  /** The sealed token of a session whose agent is known to have ended. */
  gone?: string | undefined;
}

/**
 * The token, or the mask if it is taken. Until its first heartbeat, the same peer may ask again:
 * otherwise an answer lost in a crash would lock the agent out for good. A token that is on the boot medium is
 * told to nobody.
 */
export async function issueToken(draft: Draft, { peer, gone }: Lookup): Promise<string> {
  if (!expectsAgent(draft)) throw unknownNode();
  if (gone !== undefined && gone === draft.node.agent?.token) {
    forgetAgent(draft);
    draft.record("agent", "The agent started again: the machine has restarted by itself.");
  }
  const { node, context } = draft;
  if (node.agent) {
    const retrying =
      !node.agent.callback && peer !== null && peer === node.agent.peer && !node.work?.bootToken;
    return retrying ? tokenOf(context.env, node, node.agent) : MASK;
  }
  const { work } = node;
  const token = work?.bootToken ? MASK : randomToken();
  draft.set({
    agent: { token: work?.bootToken ?? (await seal(context.env, tokenOwner(node), token)), peer },
  });
  if (work) {
    draft.set({ work: { ...work, bootStage: undefined } });
    draft.record("boot", "Boot stage seen: agent lookup.");
  }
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
