/** A small, strict Redfish service for one machine, over any `Chassis`. */
import type { Certificate } from "./certificate.ts";
import type { Chassis } from "./chassis.ts";
import { type Call, type LoopbackServer, type Reply, serveOnLoopback } from "./loopback-server.ts";
import { PRIVATE_DOCUMENTS, PUBLIC_DOCUMENTS, RedfishPath } from "./redfish-documents.ts";
import { redfishError } from "./redfish-errors.ts";
import { type Account, RedfishSessions } from "./redfish-sessions.ts";
import { RedfishSystem } from "./redfish-system.ts";

export interface RedfishBmcOptions extends Account {
  name: string;
  chassis: Chassis;
  /** Used if it is free. */
  port?: number;
  /** Without it, the service speaks plain HTTP. */
  tls?: Certificate;
  sessionSlots?: number;
}

export interface RunningBmc extends LoopbackServer {
  /** What a node needs to reach this BMC. */
  driverInfo: Record<string, string>;
}

const DEFAULT_SESSION_SLOTS = 8;

export async function startRedfishBmc(options: RedfishBmcOptions): Promise<RunningBmc> {
  const sessions = new RedfishSessions(options, options.sessionSlots ?? DEFAULT_SESSION_SLOTS);
  const system = new RedfishSystem(options.name, options.chassis);
  const server = await serveOnLoopback(options, async (call) => {
    const reply = await route(call, sessions, system);
    return { ...reply, headers: { "OData-Version": "4.0", ...reply.headers } };
  });
  return {
    ...server,
    driverInfo: {
      redfish_address: server.url,
      redfish_system_id: RedfishPath.system,
      redfish_username: options.username,
      redfish_password: options.password,
      ...(options.tls && { redfish_verify_ca: options.tls.cert }),
    },
  };
}

async function route(call: Call, sessions: RedfishSessions, system: RedfishSystem): Promise<Reply> {
  const { method, path } = call;
  if (method === "GET" && PUBLIC_DOCUMENTS[path]) return { status: 200, body: PUBLIC_DOCUMENTS[path] };
  if (method === "POST" && path === RedfishPath.sessions) return sessions.open(call.json);
  if (!sessions.admits(call)) return redfishError("NoValidSession", "Sign in, or use HTTP Basic.");
  if ((method === "POST" || method === "PATCH") && call.json === undefined) {
    return redfishError("MalformedJSON", "The body is not JSON.");
  }

  if (method === "GET" && path === RedfishPath.system) return system.get();
  if (method === "PATCH" && path === RedfishPath.system) return system.patch(call);
  if (method === "POST" && path === RedfishPath.reset) return system.reset(call);
  if (method === "DELETE" && sessions.close(path)) return { status: 204 };

  const document = PUBLIC_DOCUMENTS[path] ?? PRIVATE_DOCUMENTS[path] ?? sessions.document(path);
  if (method === "GET" && document) return { status: 200, body: document };
  return document || path === RedfishPath.system || path === RedfishPath.reset
    ? redfishError("OperationNotAllowed", `${method} is not allowed on ${path}.`)
    : redfishError("ResourceMissingAtURI", `There is no resource at ${path}.`);
}
