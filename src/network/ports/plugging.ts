/** How a port is plugged in on its host: what a binding comes to, given the host's chassis. */
import type { JsonObject } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { type Agent, agents } from "../agents/store.ts";
import type { Batch } from "../conventions/definition.ts";
import { BAREMETAL, CABLED, machineSegments } from "../machines/binding.ts";
import { reaches, readChassis } from "../ovn/chassis.ts";
import { BINDING_FAILED, isExternal, UNBOUND } from "./ovn-support.ts";
import type { Port } from "./store.ts";

export type Binding = Pick<
  Port,
  "uuid" | "network_id" | "host_id" | "vnic_type" | "profile" | "vif_type" | "vif_details" | "status"
>;

const SWITCHABLE = [
  "normal",
  "direct",
  "direct-physical",
  "macvtap",
  "vdpa",
  "remote-managed",
  "virtio-forwarder",
];
const SOCKET_FOLDER = "/var/run/openvswitch";

function pluggedInto(
  { switching }: Agent,
  { uuid, vnic_type }: Binding,
): [type: string, details: JsonObject] {
  const common = {
    connectivity: "l2",
    bridge_name: switching.bridge,
    datapath_type: switching.datapath,
    bound_drivers: { 0: "ovn" },
  };
  // The socket's name becomes an interface's, which must be short.
  const socket = { vhostuser_socket: `${SOCKET_FOLDER}/vhu${uuid.slice(0, 11)}` };
  if (switching.dpdk) {
    const vhost = { vhostuser_mode: "server", vhostuser_ovs_plug: true, ...socket };
    return ["vhostuser", { port_filter: false, ...vhost, ...common }];
  }
  if (vnic_type === "virtio-forwarder")
    return ["agilio_ovs", { port_filter: true, vhostuser_mode: "client", ...socket, ...common }];
  return ["ovs", { port_filter: true, ovs_create_tap: true, ...common }];
}

const isMachine = (binding: Binding) => binding.vnic_type === BAREMETAL;

/** A port on a SmartNIC is switched by the card's own chassis, not by its host's. */
const isOnCard = (binding: Binding) => binding.vnic_type === "remote-managed";

const carries = (chassis: Agent, binding: Binding): boolean =>
  isOnCard(binding)
    ? chassis.switching.card !== undefined && chassis.switching.card === binding.profile.card_serial_number
    : chassis.host === binding.host_id;

/** Sets each one's `vif_type` and `vif_details`. It needs a live chassis that reaches the port's network. */
export async function plug(batch: Batch, bindings: Binding[]): Promise<void> {
  for (const binding of bindings) {
    binding.vif_type = binding.host_id ? BINDING_FAILED : UNBOUND;
    binding.vif_details = {};
  }
  const hosted = bindings.filter(
    (each) => each.host_id && (isMachine(each) || (SWITCHABLE.includes(each.vnic_type) && !isExternal(each))),
  );
  if (hosted.length === 0) return;
  const hosts = hosted.map((binding) => binding.host_id);
  const { chassis, segmentsOf } = await readChassis(
    batch,
    hosted.some(isOnCard) ? undefined : isAmong(agents.table.host, hosts),
    hosted.map((binding) => binding.network_id),
  );
  for (const binding of hosted) {
    const segments = segmentsOf(binding.network_id);
    const own = chassis.find((each) => each.alive && carries(each, binding));
    if (isMachine(binding)) {
      if (machineSegments(binding.profile, segments).length > 0) Object.assign(binding, CABLED);
    } else if (own && segments.some((segment) => reaches(own, segment))) {
      [binding.vif_type, binding.vif_details] = pluggedInto(own, binding);
    }
  }
}
