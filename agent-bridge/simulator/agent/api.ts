/** The agent's own HTTP API. As in the real one, the token travels in the query string. */
import * as v from "valibot";
import type { Call, Reply } from "../loopback-server.ts";
import type { CommandList } from "./command-list.ts";
import { AGENT_VERSION } from "./control-plane.ts";
import { AgentError } from "./errors.ts";

const COMMANDS = "/v1/commands";
const V1 = { id: "v1", links: [] };

const newCommand = v.object({ name: v.string(), params: v.record(v.string(), v.unknown()) });

interface AgentApi {
  token: string | undefined;
  commands: CommandList;
  /** Awaited before each call that has the token. */
  onAdmitted(): Promise<void>;
}

export function agentApi({ token, commands, onAdmitted }: AgentApi): (call: Call) => Promise<Reply> {
  const open: Record<string, object> = {
    "": {
      name: "OpenStack Ironic Python Agent API",
      description: "Rackwire's simulation of ironic-python-agent",
      versions: [V1],
      default_version: V1,
    },
    "/v1/status": { started_at: Date.now() / 1000, version: AGENT_VERSION },
  };

  return async (call) => {
    if (call.method === "GET" && open[call.path]) return { status: 200, body: open[call.path] };
    if (!call.path.startsWith(COMMANDS)) return fault(404, "404 Not Found");
    if (call.query.get("agent_token") !== token) return fault(401, "401 Unauthorized: Token invalid.");
    await onAdmitted();
    try {
      return await answerCommands(call, commands);
    } catch (error) {
      if (error instanceof AgentError) return fault(error.document.code, error.message);
      throw error;
    }
  };
}

async function answerCommands({ method, path, query, json }: Call, commands: CommandList): Promise<Reply> {
  const wait = query.get("wait")?.toLowerCase() === "true";
  const id = path.slice(`${COMMANDS}/`.length);
  if (method === "GET") {
    return { status: 200, body: id ? await commands.get(id, wait) : { commands: commands.list() } };
  }
  if (method !== "POST" || id) return fault(405, "405 Method Not Allowed");
  if (!v.is(newCommand, json))
    throw new AgentError("InvalidContentError", "Missing or invalid name or params");
  return { status: 200, body: await commands.execute(json.name, json.params, wait) };
}

function fault(status: number, faultstring: string): Reply {
  return { status, body: { faultcode: status < 500 ? "Client" : "Server", faultstring } };
}
