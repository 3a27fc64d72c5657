/** Lets the requests in flight finish before `rackwire serve` stops. workerd runs them all in one isolate. */
import type { Lifetime } from "./context.ts";
import type { Env } from "./env.ts";
import { STOPPING_HEADER } from "./http/forwarded.ts";
import { sameSecret } from "./secrets/bytes.ts";
import { sleep } from "./time.ts";

const POLL_MS = 10;
/** A request in flight may be waiting for what a bridge sends here. */
const UPLINK = "/rackwire/v1/uplink/";

let stopping = false;
let inFlight = 0;

function refusal(): Response {
  const error = { code: 503, message: "Rackwire is stopping. The request has had no effect." };
  return Response.json({ error }, { status: 503, headers: { "Retry-After": "5" } });
}

export async function unlessStopping(
  request: Request,
  { RACKWIRE_FORWARDING_TOKEN: token }: Env,
  lifetime: Lifetime,
  answer: () => Promise<Response>,
): Promise<Response> {
  if (!token) return answer();
  const given = request.headers.get(STOPPING_HEADER);
  if (given && (await sameSecret(given, token))) {
    stopping = true;
    while (inFlight > 0) await sleep(POLL_MS);
    return new Response(null, { status: 204 });
  }
  if (stopping) return new URL(request.url).pathname.startsWith(UPLINK) ? answer() : refusal();
  inFlight++;
  const answered = answer();
  // Or a request whose client has left would be dropped, and counted for ever.
  lifetime.waitUntil(Promise.allSettled([answered]).then(() => inFlight--));
  return answered;
}
