/** Follows a packet from a port to its end, and then its reply back. It reads the record, and sends nothing. */
import type { Trace } from "./answer-schema.ts";
import { receive, send } from "./at-port.ts";
import { route } from "./at-router.ts";
import { type Ending, type Journey, type Place, subject } from "./journey.ts";
import { cross } from "./on-network.ts";
import { describe, replyTo } from "./packet.ts";

/** These keep a trace within the platform's limits. */
const MOST_ROUTERS = 24;
const MOST_PATHS = 64;
const WORST_FIRST: Trace["verdict"][] = ["stopped", "unknown", "leaves", "reaches"];

function step(journey: Journey, place: Place): Promise<Place | Ending> {
  switch (place.at) {
    case "sender":
      return send(journey, place.port);
    case "network":
      return cross(journey, place);
    case "router":
      return route(journey, place);
    case "receiver":
      return receive(journey, place.port);
  }
}

async function walk(journey: Journey, start: Place): Promise<Ending> {
  const visits = new Set<string>();
  let now: Place | Ending = start;
  while ("at" in now) {
    if (now.at === "router") {
      const here = subject("router", { uuid: now.id });
      const visit = `${now.id} ${now.network} ${describe(journey.packet)}`;
      if (visits.has(visit)) return journey.end("stopped", here, "gets it again: the routes form a loop");
      if (visits.size === MOST_ROUTERS)
        return journey.end("unknown", here, `is beyond the ${MOST_ROUTERS} routers that a trace follows`);
      if (journey.sight.isSpent) return journey.end("unknown", here, "is beyond what one trace can read");
      visits.add(visit);
    }
    now = await step(journey, now);
  }
  return now;
}

/** The request's ending, unless its reply does not come back. */
async function withReply(journey: Journey, there: Ending): Promise<Ending> {
  if (!there.back) return there;
  const { sender } = journey;
  const expected = describe(replyTo(journey.sent));
  journey.packet = replyTo(journey.packet);
  const back = await walk(journey, there.back);
  if (back.verdict !== "reaches") return { ...back, reason: `The reply: ${back.reason}` };
  if (back.port?.uuid === sender.uuid && describe(journey.packet) === expected) return there;
  return journey.end(
    "stopped",
    subject("port", sender),
    `waits for the reply ${expected}, which does not come to it`,
  );
}

async function followPath(journey: Journey): Promise<Trace> {
  const there = await walk(journey, { at: "sender", port: journey.sender });
  const { verdict, reason } = await withReply(journey, there);
  const { hops } = journey;
  const idle = verdict === "stopped" ? undefined : hops.find(({ stops }) => stops);
  return {
    verdict: idle ? "stopped" : verdict,
    reason: idle?.text ?? reason,
    packet: describe(journey.sent),
    destination_port_id: there.port?.uuid ?? null,
    hops,
  };
}

/** OVN spreads connections over equal routes, so the answer is that of the worst path. */
export async function follow(first: Journey): Promise<Trace> {
  const rank = ({ verdict }: Trace) => WORST_FIRST.indexOf(verdict);
  let worst = await followPath(first);
  const verdicts = [worst.verdict];
  let next = first.alternative();
  for (; next && verdicts.length < MOST_PATHS; next = next.alternative()) {
    const trace = await followPath(next);
    verdicts.push(trace.verdict);
    if (rank(trace) < rank(worst)) worst = trace;
  }
  if (next && worst.verdict !== "stopped")
    return {
      ...worst,
      verdict: "unknown",
      reason: `Nothing stops it on the first ${MOST_PATHS} of its equal paths.`,
    };
  const alike = verdicts.filter((verdict) => verdict === worst.verdict).length;
  if (alike === verdicts.length) return worst;
  return { ...worst, reason: `On ${alike} of ${verdicts.length} equal paths: ${worst.reason}` };
}
