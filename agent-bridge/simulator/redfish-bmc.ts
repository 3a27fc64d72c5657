/** A strict Redfish service for one machine, over any `Chassis`. With quirks, it misbehaves as real ones do. */
import type { Certificate } from "./certificate.ts";
import type { Chassis } from "./chassis.ts";
import { type Call, type LoopbackServer, type Reply, serveOnLoopback } from "./loopback-server.ts";
import { biosEndpoints } from "./redfish-bios.ts";
import { RedfishPath } from "./redfish-documents.ts";
import { type Bmc, DONE, type Endpoint } from "./redfish-endpoint.ts";
import { redfishError } from "./redfish-errors.ts";
import { etagFor, refuseByEtag } from "./redfish-etags.ts";
import { eventEndpoints } from "./redfish-events.ts";
import { firmwareEndpoints } from "./redfish-firmware.ts";
import { hardwareEndpoints } from "./redfish-hardware.ts";
import { garble, interfere } from "./redfish-interference.ts";
import { mediaEndpoints } from "./redfish-media.ts";
import type { Quirk } from "./redfish-quirks.ts";
import { serviceEndpoints, serviceRoot } from "./redfish-service.ts";
import { type Account, RedfishSessions } from "./redfish-sessions.ts";
import { type BmcState, newBmcState } from "./redfish-state.ts";
import { storageEndpoints } from "./redfish-storage.ts";
import { systemEndpoints } from "./redfish-system.ts";
import { taskEndpoints } from "./redfish-tasks.ts";

export interface RedfishBmcOptions extends Account {
  name: string;
  chassis: Chassis;
  /** Of the machine's NICs. */
  macs?: string[];
  /** Used if it is free. */
  port?: number;
  /** Without it, the service speaks plain HTTP. */
  tls?: Certificate;
  sessionSlots?: number;
  quirks?: readonly Quirk[];
  /** With these, the BIOS settings, volumes and the rest outlast the process. */
  state?: BmcState;
  save?(): void;
}

export interface RunningBmc extends LoopbackServer {
  /** What a node needs to reach this BMC. */
  driverInfo: Record<string, string>;
  state: BmcState;
}

const DEFAULT_SESSION_SLOTS = 8;
const OPTIONAL_PARTS = [
  hardwareEndpoints,
  mediaEndpoints,
  biosEndpoints,
  storageEndpoints,
  firmwareEndpoints,
  taskEndpoints,
  eventEndpoints,
];

export async function startRedfishBmc(options: RedfishBmcOptions): Promise<RunningBmc> {
  const { name, chassis, macs = [], quirks = [], state = newBmcState(), save } = options;
  const has = (quirk: Quirk) => quirks.includes(quirk);
  const bmc: Bmc = { name, chassis, macs, state, has, passing: { silentFor: 0, requests: 0 } };
  const sessions = new RedfishSessions(options, options.sessionSlots ?? DEFAULT_SESSION_SLOTS, has);
  const server = await serveOnLoopback(options, async (call) => {
    const before = save && JSON.stringify(state);
    const reply = garble(bmc, interfere(bmc, call, sessions) ?? (await route(call, bmc, sessions)));
    if (save && JSON.stringify(state) !== before) save();
    return reply;
  });
  return {
    ...server,
    state,
    driverInfo: {
      redfish_address: server.url,
      redfish_system_id: RedfishPath.system,
      redfish_username: options.username,
      redfish_password: options.password,
      ...(options.tls && { redfish_verify_ca: options.tls.cert }),
    },
  };
}

async function route(call: Call, bmc: Bmc, sessions: RedfishSessions): Promise<Reply> {
  const { method, path } = call;
  if (method === "GET" && path === "/redfish") return { status: 200, body: { v1: `${RedfishPath.root}/` } };
  if (method === "GET" && path === RedfishPath.root)
    return { status: 200, body: serviceRoot(bmc, sessions.path) };
  if (method === "POST" && path === sessions.path) return sessions.open(call.json);
  if (!sessions.admits(call)) return redfishError("NoValidSession", "Sign in, or use HTTP Basic.");
  if (method === "DELETE" && sessions.close(path)) return DONE;

  const endpoint = findEndpoint(bmc, sessions, path);
  const missing = () => redfishError("ResourceMissingAtURI", `There is no resource at ${path}.`);
  if (!endpoint) return missing();
  if (method === "GET" && endpoint.GET) {
    const document = await endpoint.GET();
    if (!document) return missing();
    const ETag = etagFor(bmc, call, document);
    const Allow = ["GET", "PATCH", "POST", "DELETE"].filter((each) => Reflect.get(endpoint, each)).join(", ");
    return {
      status: endpoint.processing ? 202 : 200,
      headers: { ETag, Allow },
      body: { "@odata.etag": ETag, ...document },
    };
  }
  if (method === "PATCH" && endpoint.PATCH) {
    return refuseByEtag(bmc, call, (await endpoint.GET?.()) ?? {}) ?? endpoint.PATCH(call);
  }
  const write = method === "POST" || method === "DELETE" ? endpoint[method] : undefined;
  return write?.(call) ?? redfishError("OperationNotAllowed", `${method} is not allowed on ${path}.`);
}

function findEndpoint(bmc: Bmc, sessions: RedfishSessions, path: string): Endpoint | undefined {
  const service = () => serviceEndpoints(bmc, sessions.path);
  for (const part of [systemEndpoints, service, ...(bmc.has("power-and-boot-only") ? [] : OPTIONAL_PARTS)]) {
    const endpoint = part(bmc)[path];
    if (endpoint) return endpoint;
  }
  const document = sessions.document(path);
  return document && { GET: () => document };
}
