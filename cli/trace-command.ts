import { isIP } from "node:net";
import { Command, Option } from "commander";
import * as v from "valibot";
import { Owner } from "../src/network/ports/owners.ts";
import { PROTOCOLS, type Trace, traceSchema } from "../src/network/trace/answer-schema.ts";
import type { Client } from "./client.ts";
import { connect } from "./cloud.ts";
import { print } from "./terminal.ts";

/** An error is 1, as in every command. */
const EXIT_CODES = { reaches: 0, stopped: 2, leaves: 3, unknown: 3 };

const portList = v.object({
  ports: v.array(
    v.object({
      id: v.string(),
      device_owner: v.string(),
      fixed_ips: v.array(v.object({ ip_address: v.string() })),
    }),
  ),
});
type Port = v.InferOutput<typeof portList>["ports"][number];

interface Options {
  protocol?: string;
  source?: string;
  sourcePort?: string;
  ipv6?: boolean;
  ignoreStatus?: boolean;
  json?: boolean;
}

async function findPort(client: Client, nameOrId: string): Promise<Port> {
  for (const field of nameOrId ? ["id", "name"] : []) {
    const query = new URLSearchParams({ [field]: nameOrId, limit: "10" });
    const { ports } = await client.read(portList, "GET", `/v2.0/ports?${query}`);
    if (ports.length > 1) {
      const ids = ports.map(({ id }) => id).join(", ");
      throw new Error(`several ports are named ${JSON.stringify(nameOrId)}. Give one's id: ${ids}`);
    }
    if (ports[0]) return ports[0];
  }
  throw new Error(`there is no port with the name or id ${JSON.stringify(nameOrId)}`);
}

/** IPv4 if both ports have it, unless the options say otherwise. */
function addressOf(target: Port, sender: Port, { ipv6, source }: Options): string {
  const addressIn = (port: Port, version: number) =>
    port.fixed_ips.find((ip) => isIP(ip.ip_address) === version)?.ip_address;
  const asked = ipv6 ? 6 : isIP(source ?? "");
  const versions = asked ? [asked] : [4, 6].filter((version) => addressIn(sender, version));
  const address = versions.map((version) => addressIn(target, version)).find(Boolean);
  if (!address)
    throw new Error(
      `port ${target.id} has no ${asked ? `IPv${asked} address` : `address of an IP version that port ${sender.id} has`}`,
    );
  return address;
}

/** Networks may overlap, so the named port's address can lead to another port. */
function aimedAt(target: Port, trace: Trace): Trace {
  const isTranslated = [Owner.routerGateway, Owner.floatingIp].some((owner) => owner === target.device_owner);
  if (trace.verdict !== "reaches" || trace.destination_port_id === target.id || isTranslated) return trace;
  const reason = `On this path, that address leads to another port than ${target.id}.`;
  return { ...trace, verdict: "stopped", reason };
}

function readable({ packet, hops, verdict, reason }: Trace): string[] {
  const lines = hops.flatMap(({ direction, stops, text }, at) => [
    ...(direction === "reply" && hops[at - 1]?.direction === "request" ? ["The reply:"] : []),
    `  ${stops ? "STOP" : "ok  "}  ${text}`,
  ]);
  return [`${packet}:`, ...lines, `${verdict.toUpperCase()}: ${reason}`];
}

export function traceCommand(env: NodeJS.ProcessEnv): Command {
  return new Command("trace")
    .description("say whether a packet from a network port reaches an address, and what stops it")
    .argument("<from>", "the name or id of the port that sends")
    .argument("<to>", "an IP address, or the name or id of a port")
    .argument("[port]", "the TCP or UDP port; without one, the packet is a ping")
    .addOption(new Option("--protocol <name>", "tcp by default, if a port is given").choices(PROTOCOLS))
    .option("--source <address>", "send from this address, and not from the port's own")
    .option("--source-port <number>", "matters only to stateless security groups (default: 50000)")
    .option("-6, --ipv6", "use the IPv6 address of the port that is named as <to>")
    .option("--ignore-status", "take every port as plugged in, and every gateway as running")
    .option("--json", "print the trace as JSON")
    .addHelpText("after", "\nExit status: 0 reaches, 1 error, 2 stopped, 3 leaves what the trace can follow.")
    .action(async (from: string, to: string, port: string | undefined, options: Options) => {
      if (options.ipv6 && isIP(to) === 4) throw new Error(`--ipv6 does not go with the address ${to}`);
      const client = await connect(env);
      const sender = await findPort(client, from);
      const target = isIP(to) ? undefined : await findPort(client, to);
      const asked = {
        destination: target ? addressOf(target, sender, options) : to,
        port,
        protocol: options.protocol,
        source: options.source,
        source_port: options.sourcePort,
        ignore_status: options.ignoreStatus?.toString(),
      };
      const query = new URLSearchParams();
      for (const [name, value] of Object.entries(asked)) if (value !== undefined) query.set(name, value);
      const path = `/rackwire/v1/network/ports/${sender.id}/trace?${query}`;
      const found = await client.read(traceSchema, "GET", path);
      const trace = target ? aimedAt(target, found) : found;
      print(options, trace, readable(trace));
      process.exitCode = EXIT_CODES[trace.verdict];
    });
}
