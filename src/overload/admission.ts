/**
 * Bounds what one isolate works on at once. Users, ramdisks, bridges and callers with no credentials each have
 * a lane, so that a flood of one kind does not shut out the reports that work under way is waiting for.
 */
import { ApiError } from "../errors.ts";
import type { OpenCall, Route } from "../http/route.ts";
import { sourceOf } from "../identity/interface.ts";
import { PlatformLimit } from "../limits.ts";
import { limitsInForce } from "./limits-in-force.ts";
import { Occupancy } from "./occupancy.ts";
import { shed } from "./refusal.ts";
import { Room } from "./room.ts";

/** No setting lowers it. */
const MOST_BRIDGE_CALLS = 2500;
/** Any report of a bridge is smaller. */
const SMALL_BODY_BYTES = 10_000;
/** A body takes several times its size while it is worked on. */
const BODY_ROOM_BYTES = 4 * 1024 * 1024;
/** What a body of undeclared length is taken for. */
const USUAL_LIMIT_BYTES = 1024 * 1024;
const MOST_LISTS = 8;
const COUNTED_FOR_MS = 60_000;
/** A list that takes longer is waiting for something, such as a bridge. */
const LIST_COUNTED_FOR_MS = 2000;

const lane = () => ({
  requests: new Occupancy(COUNTED_FOR_MS),
  bodies: new Room(BODY_ROOM_BYTES, COUNTED_FOR_MS),
});
const lanes = { user: lane(), public: lane(), ramdisk: lane(), bridge: lane() };
const lists = new Room(MOST_LISTS, LIST_COUNTED_FOR_MS);

function bodyBytes(request: Request, { method }: Route): number {
  if (method === "GET") return 0;
  const declared = request.headers.get("Content-Length");
  if (declared === null) return request.body ? USUAL_LIMIT_BYTES : 0;
  return Math.min(Number(declared), BODY_ROOM_BYTES);
}

/** A path that names no object may be a list, whose page can take a tenth of the heap. */
const mayList = ({ method, path, open }: Route) =>
  path === "/2/query/:resource" || (method === "GET" && !open && !path.includes(":"));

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
  // On these routes, anyone can hold a place by keeping back its body.
  const source = route.open === "public" || route.open === "ramdisk" ? sourceOf(call.address) : undefined;
  const now = Date.now();
  if (requests.isFull(most, now, source))
    throw shed(503, `Rackwire is at its limit of ${most} requests in flight.`);
  const leave = requests.take(1, now, source);
  try {
    const bytes = bodyBytes(request, route);
    const inTurn = mayList(route) ? () => lists.use(1, handle) : handle;
    // A body that waits stays in its socket.
    return await (bytes > SMALL_BODY_BYTES ? bodies.use(bytes, inTurn, source) : inTurn());
  } finally {
    leave();
  }
}
