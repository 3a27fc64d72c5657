/** A simulated ironic-python-agent: it looks its node up, serves its API, and heartbeats until power-off. */

import { setTimeout as sleep } from "node:timers/promises";
import { serveOnLoopback } from "../loopback-server.ts";
import { agentApi } from "./api.ts";
import { CommandList } from "./command-list.ts";
import { ControlPlane, TLS_VERSION } from "./control-plane.ts";
import { createExtensions } from "./extensions.ts";
import type { AgentHost } from "./host.ts";
import { collect } from "./inspection.ts";
import type { Identity } from "./memory.ts";

const API_ARGUMENT = "ipa-api-url=";
const TOKEN_ARGUMENT = "ipa-agent-token=";
/** Anything shorter is the mask that a repeated lookup gets. */
const SHORTEST_TOKEN = 32;
const MASK = "******";
/** Long enough for the answer to its last command to leave. */
const STOPPING_MS = 50;
/** Of the heartbeat timeout. The real agent waits between 0.3 and 0.6 of it. */
const HEARTBEAT_SHARE = 0.45;

async function identify(host: AgentHost, api: ControlPlane): Promise<Identity> {
  const report = collect(host);
  const inspected = report && (await api.report(report));
  if (report) await host.emit("inventory");
  const { node, config } = await api.lookUp(inspected);
  const given = host.memory.kernelArguments
    .findLast((word) => word.startsWith(TOKEN_ARGUMENT))
    ?.slice(TOKEN_ARGUMENT.length);
  const identity = {
    node: node.uuid,
    token: config.agent_token && config.agent_token.length >= SHORTEST_TOKEN ? config.agent_token : given,
    tls: (await api.version()) >= TLS_VERSION,
    heartbeatTimeout: config.heartbeat_timeout,
  };
  // The real agent locks itself down when another has taken the token.
  host.remember({ identity, silent: config.agent_token === MASK && !given });
  await host.emit("lookup");
  return identity;
}

/** Goes on from whatever the host's memory holds. */
export async function runAgent(host: AgentHost): Promise<void> {
  const url = host.memory.kernelArguments.findLast((word) => word.startsWith(API_ARGUMENT));
  if (url === undefined) return;
  const api = new ControlPlane(url.slice(API_ARGUMENT.length), host);
  const { node, token, tls, heartbeatTimeout } = host.memory.identity ?? (await identify(host, api));
  if (host.memory.silent) return;

  // A command can overtake the answer to the heartbeat that caused it. The events keep their order anyway.
  let firstHeartbeat = Promise.resolve();
  const heard = () => {
    if (!host.memory.heard) {
      host.remember({ heard: true });
      firstHeartbeat = host.emit("first-heartbeat");
    }
    return firstHeartbeat;
  };

  let pause = new AbortController();
  const endPause = () => pause.abort();
  const commands = new CommandList(host, createExtensions(host, api), endPause);
  const server = await serveOnLoopback(
    { port: host.memory.port, tls: tls ? host.certificate : undefined },
    agentApi({ token, commands, onAdmitted: heard }),
  );
  const powerOff = () => {
    endPause();
    return server.stop();
  };
  if (host.signal.aborted) return powerOff();
  host.signal.addEventListener("abort", powerOff);
  host.remember({ port: server.port });

  while (!host.signal.aborted && !host.memory.silent) {
    pause = new AbortController();
    await api.heartbeat(node, server.url, token);
    await heard();
    const interval = heartbeatTimeout * 1000 * HEARTBEAT_SHARE;
    await sleep(interval, undefined, { signal: pause.signal }).catch(() => undefined);
  }
  await sleep(STOPPING_MS, undefined, { signal: host.signal });
  host.signal.removeEventListener("abort", powerOff);
  await server.stop();
}
