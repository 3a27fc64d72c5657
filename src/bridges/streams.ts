/** The Worker's end of a byte stream: it hands a user's WebSocket to the bridge's object. */
import type { Entry } from "../changelog/store.ts";
import { type Origin, originOf } from "../context.ts";
import { change } from "../db/change.ts";
import { ApiError, invalid } from "../errors.ts";
import type { Call } from "../http/route.ts";
import type { StreamArgs, StreamKind } from "./protocol/streams.ts";
import type { Bridge } from "./store.ts";
import { bridgeObject, missingFeature } from "./tunnel.ts";

/** How the Worker tells a Bridge object what to open: a `StreamOrder`, as percent-encoded JSON. */
export const STREAM_HEADER = "X-Rackwire-Stream";
/** What a stream's route answers to a caller who passes every check, but asks for no WebSocket. */
export const UPGRADE_REQUIRED = 426;

interface Wanted<Kind extends StreamKind> {
  bridge: Bridge;
  kind: Kind;
  args: StreamArgs<Kind>;
  /** The session's entry in the change log, whose type gets `.open` and then `.close`. */
  entry: Entry;
}

export interface StreamOrder extends Omit<Wanted<StreamKind>, "bridge"> {
  origin: Origin;
}

/** A browser sends its remembered Basic password along with any site's WebSocket, and asks no leave first. */
function refuseOtherSites({ request, url }: Call): void {
  const origin = request.headers.get("Origin");
  const isOwn = origin === null || (URL.canParse(origin) && new URL(origin).host === url.host);
  if (!isOwn) throw new ApiError(403, "Pages of another origin may not open this stream.");
}

/**
 * Answers a route with a stream. Make every check first: while the stream is open, the request is made
 * again every few seconds without its Upgrade header, and the stream ends once it no longer gets this far.
 */
export async function openStream<Kind extends StreamKind>(
  call: Call,
  describe: () => Promise<Wanted<Kind>>,
): Promise<Response> {
  const { request } = call;
  if (request.method !== "GET" || request.headers.get("Upgrade")?.toLowerCase() !== "websocket")
    throw new ApiError(UPGRADE_REQUIRED, "This path takes only a WebSocket.", { Upgrade: "websocket" });
  refuseOtherSites(call);
  const { bridge, kind, args, entry } = await describe();
  const lacking = bridge.features.includes(kind)
    ? missingFeature(bridge, args)
    : `Bridge ${bridge.name} has no ${kind}. Upgrade it, and check its config.`;
  if (lacking) throw invalid(lacking);

  const session = { ...entry, payload: { ...entry.payload, bridge: bridge.name } };
  const entries = [{ ...session, type: `${entry.type}.open` }];
  await change(call, async () => ({ writes: [], entries, result: undefined }));
  const order: StreamOrder = { kind, args, entry: session, origin: originOf(call) };
  const headers = new Headers(request.headers);
  headers.set(STREAM_HEADER, encodeURIComponent(JSON.stringify(order)));
  return bridgeObject(call.env, bridge.uuid).fetch(request.url, { headers });
}
