/** Follows a packet from a port to its end, and then its reply back. It reads the record, and sends nothing. */
import type { Trace } from "./answer-schema.ts";
import { receive, send } from "./at-port.ts";
import { route } from "./at-router.ts";
import { type Ending, type Journey, type Place, subject } from "./journey.ts";
import { cross } from "./on-network.ts";
import { describe, replyTo } from "./packet.ts";

/** Keeps a trace within the platform's limit on queries. */
const MOST_ROUTERS = 24;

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

export async function follow(journey: Journey): Promise<Trace> {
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
