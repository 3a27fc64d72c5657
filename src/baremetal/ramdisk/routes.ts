/** The agent's calls. */

import { eq } from "drizzle-orm";
import * as v from "valibot";
import { AGENT_STEPS_FEATURE } from "../../bridges/protocol/commands.ts";
import type { Bridge } from "../../bridges/store.ts";
import { sendCommand } from "../../bridges/tunnel.ts";
import { invalid, notFound, unavailable } from "../../errors.ts";
import { empty, json, type OpenCall, type Route } from "../../http/route.ts";
import { limitRamdisk } from "../../overload/rates.ts";
import { isAmong } from "../../resources/page.ts";
import { actionArguments, anyText, mandatory, queryArguments } from "../conventions/arguments.ts";
import { commaList, string, toMac, uuid } from "../conventions/scalars.ts";
import { MIN_VERSION } from "../conventions/versions.ts";
import { receiveReport } from "../inspection/callback.ts";
import { isNode } from "../nodes/access.ts";
import { askNode } from "../nodes/object.ts";
import { type Node, nodes } from "../nodes/store.ts";
import { ports, withPorts } from "../ports/store.ts";
import { nodeForLookup } from "./agent-view.ts";
import { reachNode } from "./reach.ts";
import { agentAccess, checkHeartbeat } from "./session.ts";

const RAMDISK_SINCE = 22;
const TOKEN_SINCE = 62;
const INSPECTION_SINCE = 84;
const HEARTBEAT_TIMEOUT_SECONDS = 300;
const MAX_HEARTBEAT_BYTES = 64 * 1024;

const PROBE_WAIT_MS = 10_000;

/**
 * A new agent looks its node up after a step, or somebody, restarted the machine. It gets a token only if the
 * last one had been at work, and the bridge finds that it no longer answers.
 */
async function endedSession(
  call: OpenCall,
  node: Node,
  relay: Bridge | undefined,
): Promise<string | undefined> {
  const hasWorked = node.work === null || node.work.agentVersions !== undefined;
  const agent =
    hasWorked &&
    relay?.features.includes(AGENT_STEPS_FEATURE) &&
    (await agentAccess({ env: call.env, node }));
  if (!relay || !agent) return undefined;
  const envelope = { bridge: relay.uuid, node: node.uuid, id: crypto.randomUUID(), waitMs: PROBE_WAIT_MS };
  const probe = await sendCommand(call, envelope, "agent.probe", { agent });
  // The agent repeats a lookup that fails, but gives up for good on one that masks the token.
  if (probe.status !== "done")
    throw unavailable("The bridge cannot tell yet whether the last agent has ended.");
  return probe.value.alive ? undefined : node.agent?.token;
}

const lookupAnswer = (node: Node, agent_token: string | null) => ({
  node: nodeForLookup(node),
  config: {
    heartbeat_timeout: HEARTBEAT_TIMEOUT_SECONDS,
    agent_token,
    agent_token_required: true,
    permitted_image_formats: ["raw", "qcow2"],
  },
});

export const lookupArguments = {
  addresses: { schema: commaList },
  node_uuid: { schema: uuid },
};

async function lookup(call: OpenCall): Promise<Response> {
  limitRamdisk(call, 429);
  const { addresses = [], node_uuid } = queryArguments(call, lookupArguments);
  const macs = addresses.flatMap((address) => toMac(address) ?? []);
  if (macs.length === 0 && !node_uuid)
    throw invalid("At least one of 'addresses' and 'node_uuid' parameters is required");
  const which = node_uuid ? eq(nodes.table.uuid, node_uuid) : withPorts(isAmong(ports.table.address, macs));
  const { node, context, relay, peer } = await reachNode(call, which);
  // A running agent names its node when it looks again.
  const gone = node_uuid ? undefined : await endedSession(call, node, relay);
  // An agent that met an outage when it asked for our version guesses an old one, and never looks up again.
  const issued =
    relay || call.version >= TOKEN_SINCE
      ? await askNode(context, node.uuid, "lookup", { peer, gone })
      : undefined;
  return json(lookupAnswer(issued?.node ?? node, issued?.result ?? null));
}

export const heartbeatArguments = {
  callback_url: {
    schema: v.pipe(
      string(2048),
      v.check(
        (url) => url.startsWith("https://") && URL.canParse(url),
        "expected an https URL; TLS is required",
      ),
    ),
  },
  node_ident: anyText,
  agent_token: anyText,
  agent_version: { schema: string(255) },
  agent_verify_ca: { schema: string(16_384) },
};

async function heartbeat(call: OpenCall): Promise<Response> {
  limitRamdisk(call, 429);
  const given = await actionArguments(call, heartbeatArguments, MAX_HEARTBEAT_BYTES);
  const url = mandatory(given.callback_url, "callback_url");
  if (call.param("node") && given.node_ident) throw invalid("Unexpected arguments: node_ident");
  const ident = call.param("node") || mandatory(given.node_ident, "node_ident");
  const { node, context } = await reachNode(call, isNode(ident, call.version));
  if (given.agent_token === undefined) throw invalid("Agent token is required for heartbeat processing.");
  const beat = { url, token: given.agent_token, ca: given.agent_verify_ca, version: given.agent_version };
  // Only the first one changes anything; the rest cost no write.
  const session = await checkHeartbeat(call.env, node, beat);
  if (!session.callback) await askNode(context, node.uuid, "heartbeat", beat);
  return empty(202);
}

/** The agent names no version here, and then needs only the UUID. */
async function continueInspection(call: OpenCall): Promise<Response> {
  // The agent sends its report again after a 503, but never after a 429.
  limitRamdisk(call, 503);
  const isUnversioned = call.version === MIN_VERSION && !call.url.searchParams.has("node_uuid");
  if (call.version < INSPECTION_SINCE && !isUnversioned)
    throw notFound(`API version 1.${INSPECTION_SINCE} or newer is required`);
  const { node, token } = await receiveReport(call, !isUnversioned);
  return json(isUnversioned ? { uuid: node.uuid } : lookupAnswer(node, token), 202);
}

export const ramdiskRoutes: Route[] = [
  { method: "GET", path: "/v1/lookup", since: RAMDISK_SINCE, open: "ramdisk", handle: lookup },
  { method: "POST", path: "/v1/heartbeat/:node", since: RAMDISK_SINCE, open: "ramdisk", handle: heartbeat },
  // Upstream's router takes the node from the body too, and tempest asks that way.
  { method: "POST", path: "/v1/heartbeat", since: RAMDISK_SINCE, open: "ramdisk", handle: heartbeat },
  {
    method: "POST",
    path: "/v1/continue_inspection",
    since: INSPECTION_SINCE,
    earlier: "handler",
    open: "ramdisk",
    handle: continueInspection,
  },
];
