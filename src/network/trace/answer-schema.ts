/** What a trace answers. The command reads it with the same schema. */
import * as v from "valibot";

export const PROTOCOLS = ["icmp", "tcp", "udp"] as const;

const hop = v.object({
  direction: v.picklist(["request", "reply"]),
  resource: v.picklist([
    "port",
    "security_group_rule",
    "network",
    "subnet",
    "router",
    "floatingip",
    "port_forwarding",
  ]),
  id: v.string(),
  stops: v.boolean(),
  text: v.string(),
});

export const traceSchema = v.object({
  /** `leaves` is for a physical network or a machine that forwards, and `unknown` for what the caller cannot see. */
  verdict: v.picklist(["reaches", "stopped", "leaves", "unknown"]),
  reason: v.string(),
  packet: v.string(),
  /** The port that the request came to, if it came to one. */
  destination_port_id: v.nullable(v.string()),
  hops: v.array(hop),
});

export type Trace = v.InferOutput<typeof traceSchema>;
export type Hop = Trace["hops"][number];
