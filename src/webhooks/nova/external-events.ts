/** What Nova is told of an event, by the rules of `neutron/notifiers/nova.py` and `ironic/common/nova.py`. */
import * as v from "valibot";
import type { Event } from "../../events/interface.ts";

export interface ExternalEvent {
  name: string;
  server_uuid: string;
  tag?: string;
  status?: "completed";
}

const portSchema = v.object({ status: v.string(), device_id: v.string(), device_owner: v.string() });
type Port = v.InferOutput<typeof portSchema>;
/** A port as it is now. */
type LookUp = (id: string) => Port | undefined;

const portPayload = v.object({
  port: portSchema,
  previous: v.optional(v.record(v.string(), v.unknown()), {}),
});
const associated = v.object({ port_id: v.nullish(v.string()) });
const floatingPayload = v.object({ floatingip: associated, previous: v.optional(associated) });
const nodePayload = v.object({
  instance_uuid: v.string(),
  power_state: v.picklist(["power on", "power off"]),
  step: v.optional(v.string()),
  kind: v.optional(v.string()),
});

const STEP_END = "rackwire.node.step.end";

export const NOVA_TYPES = [
  ...["port", "floatingip"].flatMap((member) =>
    ["create", "update", "delete"].map((action) => `${member}.${action}.end`),
  ),
  "baremetal.node.power_set.end",
  "baremetal.node.power_state_corrected.success",
  STEP_END,
];

const isUuidLike = (text: string) => /^[\da-f]{32}$/i.test(text.replaceAll("-", ""));

function about(id: string, port: Port | undefined, name: string): ExternalEvent[] {
  if (!port?.device_owner.startsWith("compute:") || !isUuidLike(port.device_id)) return [];
  const status = name.endsWith("plugged") ? { status: "completed" as const } : {};
  return [{ name, server_uuid: port.device_id, tag: id, ...status }];
}

/** OVN's news of a port, as opposed to an update that somebody asked for. */
const isReport = ({ type, actor }: Event) => type === "port.update.end" && !!actor?.startsWith("bridge:");

const plugging = (id: string, port: Port | undefined) =>
  about(id, port, port?.status === "ACTIVE" ? "network-vif-plugged" : "network-vif-unplugged");

function ofPort(event: Event, lookUp: LookUp): ExternalEvent[] {
  const { type, resource_id: id, payload } = event;
  const parsed = v.safeParse(portPayload, payload);
  // An entry that only names the port leaves its status to be looked up.
  if (!parsed.success) return isReport(event) ? plugging(id, lookUp(id)) : [];
  const { port, previous } = parsed.output;
  if (type === "port.delete.end") return about(id, port, "network-vif-deleted");
  if (type === "port.create.end") return port.status === "ACTIVE" ? plugging(id, port) : [];
  // A machine's port that is bound anew goes down and comes up within the one change.
  const isRebound =
    port.status === "ACTIVE" && ("binding:host_id" in previous || "binding:profile" in previous);
  const isEdited = Object.keys(previous).join() !== "status";
  return [
    ...("status" in previous || isRebound ? plugging(id, port) : []),
    ...(isEdited ? about(id, port, "network-changed") : []),
  ];
}

/** The one that a floating IP has left, then the one that it has. */
function portsOfFloatingIp({ payload }: Event): string[] {
  const parsed = v.safeParse(floatingPayload, payload);
  if (!parsed.success) return [];
  return [parsed.output.previous?.port_id, parsed.output.floatingip.port_id].flatMap((id) => id ?? []);
}

function ofNode({ type, payload }: Event): ExternalEvent[] {
  const parsed = v.safeParse(nodePayload, payload);
  if (!parsed.success) return [];
  const { instance_uuid, power_state, step, kind } = parsed.output;
  // A power change that is asked for by itself has an entry of its own too.
  if (type === STEP_END && (kind === "power" || !step?.startsWith("power.power_"))) return [];
  const tag = power_state === "power on" ? "POWER_ON" : "POWER_OFF";
  return [{ name: "power-update", server_uuid: instance_uuid, tag }];
}

export const portsToLookUp = (event: Event): string[] =>
  isReport(event) ? [event.resource_id] : portsOfFloatingIp(event);

export function externalEvents(event: Event, lookUp: LookUp): ExternalEvent[] {
  if (event.type.startsWith("port.")) return ofPort(event, lookUp);
  if (!event.type.startsWith("floatingip.")) return ofNode(event);
  return portsOfFloatingIp(event).flatMap((id) => about(id, lookUp(id), "network-changed"));
}
