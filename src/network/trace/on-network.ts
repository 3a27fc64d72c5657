/** A network carries a packet to whatever answers for its next hop. */
import { isRouterPort, Owner } from "../ports/owners.ts";
import { isPairedWithJust } from "./at-port.ts";
import { type Ending, type Journey, type Place, subject } from "./journey.ts";

export async function cross(
  journey: Journey,
  { id, nextHop, from }: Extract<Place, { at: "network" }>,
): Promise<Place | Ending> {
  const { network, port, router, floatingIp, isFree, isPhysical } = await journey.sight.neighbour(
    id,
    nextHop,
  );
  const here = subject("network", network ?? { uuid: id });
  const carry = (to: string) => journey.pass(here, `carries it to ${nextHop}, which is ${to}`);

  if (router) {
    carry(subject("router", router).label);
    return { at: "router", id: router.uuid, network: id };
  }
  if (floatingIp) {
    carry("a floating IP");
    if (floatingIp.router_id) return { at: "router", id: floatingIp.router_id, network: id };
    const what = `(${nextHop}) is associated with no port, and has no port forwarding`;
    return journey.end("stopped", subject("floatingip", floatingIp), what);
  }
  if (port && (isRouterPort(port.device_owner) || port.device_owner === Owner.floatingIp))
    return journey.end("unknown", subject("port", port), "belongs to something that you cannot see");

  // A virtual address is reserved by a port that is never plugged in, and used by those that are paired with it.
  const others = port?.status === "ACTIVE" ? [] : await journey.sight.portsWithPairs(id);
  const paired = others.filter((each) => isPairedWithJust(each, nextHop));
  const receiver = paired.find(({ status }) => status === "ACTIVE") ?? paired[0] ?? port;
  if (receiver) {
    carry(`${receiver === port ? "" : "an allowed address pair of "}${subject("port", receiver).label}`);
    journey.untranslate(here);
    return { at: "receiver", port: receiver };
  }

  if (id === journey.sender.network_id && journey.isSendersAddress(nextHop)) {
    carry("the sender");
    journey.untranslate(here);
    return { at: "receiver", port: journey.sender };
  }
  if (isFree ? isPhysical : network?.external) {
    const beyond = isFree ? "on the physical network" : "on the physical network or in another project";
    return { ...journey.end("leaves", here, `carries it to ${nextHop}, ${beyond}`), back: from };
  }
  if (isFree) {
    const isGateway = nextHop !== journey.packet.destination.address;
    return journey.end(
      "stopped",
      here,
      `has no ${isGateway ? "router or port" : "port"} with the address ${nextHop}`,
    );
  }
  return journey.end("unknown", here, `has nothing that you can see with the address ${nextHop}`);
}
