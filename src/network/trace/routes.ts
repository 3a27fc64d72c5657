import * as v from "valibot";
import { invalid, notFound } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import { type Call, json, type Route } from "../../http/route.ts";
import { inputOf, queryOf } from "../../openapi/conversion.ts";
import { ok } from "../../openapi/operation.ts";
import * as s from "../../openapi/shapes.ts";
import { formatIp, ipOf, isLoopback, isMulticast, parseIp } from "../addresses/ip.ts";
import { openSession } from "../conventions/session.ts";
import { registry } from "../dispatch.ts";
import { isRouterPort, Owner } from "../ports/owners.ts";
import type { Port } from "../ports/store.ts";
import { PROTOCOLS, traceSchema } from "./answer-schema.ts";
import { covers } from "./filtering.ts";
import { follow } from "./following.ts";
import { Journey } from "./journey.ts";
import type { Packet } from "./packet.ts";
import { Sight } from "./sight.ts";

const PATH = "/rackwire/v1/network/ports/:port/trace";
/** Within the ephemeral ports of both Linux and IANA. */
const CLIENT_PORT = 50_000;
const UNROUTED = ["0.0.0.0/8", "169.254.0.0/16", "255.255.255.255", "::/96", "::ffff:0:0/96", "fe80::/10"];

const address = v.pipe(
  v.string(),
  v.check((text) => parseIp(text) !== undefined, "expected an IPv4 or IPv6 address"),
  v.transform((text) => formatIp(ipOf(text))),
  v.check(
    (text) =>
      !isMulticast(ipOf(text)) && !isLoopback(ipOf(text)) && !UNROUTED.some((each) => covers(each, text)),
    "expected a unicast address that is neither loopback nor link-local",
  ),
);
const portNumber = v.pipe(
  v.string(),
  v.check((text) => /^[1-9]\d*$/.test(text) && Number(text) <= 65_535, "expected a number from 1 to 65535"),
  v.transform(Number),
);
const question = v.strictObject({
  destination: address,
  protocol: v.optional(v.picklist(PROTOCOLS)),
  port: v.optional(portNumber),
  source: v.optional(address),
  source_port: v.optional(portNumber),
  ignore_status: v.optional(v.picklist(["true", "false"])),
});
type Question = v.InferOutput<typeof question>;

/** As a machine chooses: an address on the destination's own subnet, or else its first of that version. */
async function sourceOf(sight: Sight, port: Port, destination: string): Promise<string> {
  const { version } = ipOf(destination);
  const near = (await sight.subnetsOf(port.network_id)).find(({ cidr }) => covers(cidr, destination));
  const usable = port.fixed_ips.filter((ip) => ipOf(ip.ip_address).version === version);
  const chosen = usable.find((ip) => ip.subnet_id === near?.uuid) ?? usable[0];
  if (!chosen) throw invalid(`Port ${port.uuid} has no IPv${version} address to send from.`);
  return chosen.ip_address;
}

function packetOf(asked: Question, source: string): Packet {
  const { destination, port, source_port, protocol = port ? "tcp" : "icmp" } = asked;
  if (ipOf(source).version !== ipOf(destination).version)
    throw invalid("The source and the destination must be of one IP version.");
  if (protocol === "icmp" && (port || source_port)) throw invalid("ICMP has no ports.");
  if (protocol !== "icmp" && !port) throw invalid(`A trace of ${protocol} needs a port.`);
  return {
    protocol,
    source: { address: source, port: port ? (source_port ?? CLIENT_PORT) : 0 },
    destination: { address: destination, port: port ?? 0 },
    isReply: false,
  };
}

async function trace(call: Call): Promise<Response> {
  const { requestId, actor, project, caller, url } = call;
  const origin = { requestId, actor, project };
  const request = { path: PATH, origin, caller, url: url.href, params: {}, body: undefined, ifMatch: null };
  const sight = new Sight(await openSession(call, registry, { ...request, method: "GET" }));
  const port = await sight.port(call.param("port"));
  if (!port) throw notFound(`Port ${call.param("port")} could not be found.`);
  if (isRouterPort(port.device_owner) || port.device_owner === Owner.floatingIp)
    throw invalid(`Port ${port.uuid} is a ${port.device_owner}. A trace starts at a machine's port.`);

  const asked = parseInput(question, Object.fromEntries(url.searchParams));
  const packet = packetOf(asked, asked.source ?? (await sourceOf(sight, port, asked.destination)));
  return json(await follow(new Journey(sight, port, packet, asked.ignore_status === "true")));
}

export const traceRoutes: Route[] = [
  {
    method: "GET",
    path: PATH,
    policy: "rackwire:trace",
    handle: trace,
    describe: () =>
      ok("Trace a packet", s.named("Trace", inputOf(traceSchema)), { query: queryOf(question) }),
  },
];
