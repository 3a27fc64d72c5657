/**
 * Bounds what one isolate works on at once. Users, ramdisks, bridges and callers with no credentials each have
 * a lane, so that a flood of one kind does not shut out the reports that work under way is waiting for.
 */
import { pause } from "../db/database.ts";
import { ApiError } from "../errors.ts";
import type { OpenCall, Route } from "../http/route.ts";
import { PlatformLimit } from "../limits.ts";
import { limitsInForce } from "./limits-in-force.ts";
import { Occupancy } from "./occupancy.ts";
import { shed } from "./refusal.ts";

/** No setting lowers it. */
export const MOST_BRIDGE_CALLS = 2500;
/** Any report of a bridge is smaller. */
export const SMALL_BODY_BYTES = 10_000;
/** A body takes several times its size while it is worked on. */
export const BODY_ROOM_BYTES = 4 * 1024 * 1024;
/** What a body of undeclared length is taken for. */
const USUAL_LIMIT_BYTES = 1024 * 1024;
export const LONGEST_WAIT_MS = 60_000;
const LONGEST_PAUSE_MS = 1000;

const lane = () => ({ requests: new Occupancy(LONGEST_WAIT_MS), bodies: new Occupancy(LONGEST_WAIT_MS) });
const lanes = { user: lane(), public: lane(), ramdisk: lane(), bridge: lane() };

function bodyBytes(request: Request, { method }: Route): number {
  if (method === "GET") return 0;
  const declared = request.headers.get("Content-Length");
  if (declared === null) return request.body ? USUAL_LIMIT_BYTES : 0;
  return Math.min(Number(declared), BODY_ROOM_BYTES);
}

/** The body stays in its socket meanwhile. This polls, since one request may not await another's promise. */
async function withBodyRoom(bodies: Occupancy, bytes: number, handle: () => Promise<Response>) {
  const deadline = Date.now() + LONGEST_WAIT_MS;
  for (let looks = 0; bodies.held(Date.now()) >= BODY_ROOM_BYTES; looks++) {
    if (Date.now() > deadline) throw shed(503, "Rackwire is working on too many large requests.");
    await pause(Math.min(50 * 2 ** looks, LONGEST_PAUSE_MS));
  }
  const leave = bodies.take(bytes, Date.now());
  return handle().finally(leave);
}

export async function admit(
  route: Route,
  call: OpenCall,
  handle: () => Promise<Response>,
): Promise<Response> {
  const { request } = call;
  if (request.url.length > PlatformLimit.urlBytes)
    throw new ApiError(414, `The URL is longer than the limit of ${PlatformLimit.urlBytes} bytes.`);
  // A busy server is not a dead one, and must not be restarted for it.
  if (route.path === "/healthcheck") return handle();
  const { requests, bodies } = lanes[route.open ?? "user"];
  const most = route.open === "bridge" ? MOST_BRIDGE_CALLS : limitsInForce(call).max_requests_in_flight;
  const now = Date.now();
  if (requests.held(now) >= most) throw shed(503, `Rackwire is at its limit of ${most} requests in flight.`);
  const leave = requests.take(1, now);
  try {
    const bytes = bodyBytes(request, route);
    return await (bytes > SMALL_BODY_BYTES ? withBodyRoom(bodies, bytes, handle) : handle());
  } finally {
    leave();
  }
}
