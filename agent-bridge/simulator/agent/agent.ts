/** A simulated ironic-python-agent: it looks its node up, serves its API, and heartbeats until power-off. */
import { setTimeout as sleep } from "node:timers/promises";
import { serveOnLoopback } from "../loopback-server.ts";
import { agentApi } from "./api.ts";
import { CommandList } from "./command-list.ts";
import { ControlPlane, TLS_VERSION } from "./control-plane.ts";
import { createExtensions } from "./extensions.ts";
import type { AgentHost } from "./host.ts";

const API_ARGUMENT = "ipa-api-url=";
/** Anything shorter is the mask that a repeated lookup gets. */
const SHORTEST_TOKEN = 32;
/** Of the heartbeat timeout. The real agent waits between 0.3 and 0.6 of it. */
const HEARTBEAT_SHARE = 0.45;

export async function runAgent(host: AgentHost): Promise<void> {
  const url = host.kernelArguments.findLast((word) => word.startsWith(API_ARGUMENT));
  if (url === undefined) return;
  const api = new ControlPlane(url.slice(API_ARGUMENT.length), host);

  const { node, config } = await api.lookUp();
  const token =
    config.agent_token && config.agent_token.length >= SHORTEST_TOKEN ? config.agent_token : undefined;
  const tls = (await api.version()) >= TLS_VERSION ? host.certificate : undefined;
  await host.emit("lookup");

  // A command can overtake the answer to the heartbeat that caused it. The events keep their order anyway.
  let firstHeartbeat: Promise<void> | undefined;
  const heard = () => {
    firstHeartbeat ??= host.emit("first-heartbeat");
    return firstHeartbeat;
  };

  let pause = new AbortController();
  const endPause = () => pause.abort();
  const commands = new CommandList(host, createExtensions(host, api), endPause);
  const server = await serveOnLoopback({ tls }, agentApi({ token, commands, onAdmitted: heard }));
  const powerOff = () => {
    endPause();
    return server.stop();
  };
  if (host.signal.aborted) return powerOff();
  host.signal.addEventListener("abort", powerOff);

  while (!host.signal.aborted) {
    pause = new AbortController();
    await api.heartbeat(node.uuid, server.url, token);
    await heard();
    const interval = config.heartbeat_timeout * 1000 * HEARTBEAT_SHARE;
    await sleep(interval, undefined, { signal: pause.signal }).catch(() => undefined);
  }
}
