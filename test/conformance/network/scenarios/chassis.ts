/** What needs a chassis. `gateway` maps the physical network `public`; `compute` and `spare` map none. */
import { each, script, values } from "./script.ts";

const BINDINGS = "ports/@server/bindings";
const ON_COMPUTE = { network_id: "$lan", "binding:host_id": "compute" };
const VLAN = { "provider:network_type": "vlan", "provider:physical_network": "public" };
const subnet = (network_id: string, prefix: string) => ({
  network_id,
  ip_version: 4,
  cidr: `${prefix}.0/24`,
  allocation_pools: [{ start: `${prefix}.100`, end: `${prefix}.199` }],
});

export const chassisScenarios = {
  "chassis as agents": script(
    "admin GET agents",
    "GET agents",
    "admin GET agents/gateway",
    "admin GET agents?host=compute",
    "admin GET availability_zones",
    ["admin PUT agents/spare", { agent: { description: "text" } }],
    ["admin PUT agents/spare", { agent: { admin_state_up: false } }],
    "admin DELETE agents/spare",
  ),
  "chassis and bindings": script(
    ...each(
      "admin POST ports",
      ON_COMPUTE,
      values("binding:vnic_type", "normal", "direct", "macvtap", "vdpa", "virtio-forwarder", "smart-nic"),
    ),
    [
      "admin POST ports",
      { ...ON_COMPUTE, "binding:vnic_type": "direct", "binding:profile": { capabilities: ["switchdev"] } },
    ],
    ["admin POST networks as vlan", VLAN],
    ...each("admin POST ports", { network_id: "@vlan" }, values("binding:host_id", "gateway", "compute")),
    ["admin POST ports as server", { ...ON_COMPUTE, device_owner: "compute:nova" }],
    ...each(`service POST ${BINDINGS}`, {}, values("binding", { host: "gateway" }, { host: "gateway" })),
    `admin GET ${BINDINGS}/gateway`,
    [`admin PUT ${BINDINGS}/gateway`, { binding: { vnic_type: "normal" } }],
    `service PUT ${BINDINGS}/gateway/activate`,
    `service PUT ${BINDINGS}/gateway/activate`,
    `admin GET ${BINDINGS}`,
    "admin GET ports/@server",
    `service DELETE ${BINDINGS}/compute`,
    `admin GET ${BINDINGS}`,
  ),
  "chassis and virtual ports": script(
    ["POST ports as virtual", { network_id: "$lan", fixed_ips: [{ ip_address: "10.1.0.20" }] }],
    ["POST ports", { network_id: "$lan", allowed_address_pairs: [{ ip_address: "10.1.0.20" }] }],
    ["admin PUT ports/@virtual", { "binding:host_id": "compute", device_id: "server" }],
  ),
  "chassis and routed networks": script(
    ["admin POST networks as routed", {}],
    [
      "admin POST segments as rack",
      { network_id: "@routed", network_type: "vlan", physical_network: "public" },
    ],
    ["admin POST subnets", { ...subnet("@routed", "10.7.0"), segment_id: "@rack" }],
    ...each("admin POST ports", { network_id: "@routed" }, values("binding:host_id", "gateway", "compute")),
    ["admin POST ports as deferred", { network_id: "@routed" }],
    ...each("admin PUT ports/@deferred", {}, values("binding:host_id", "compute", "gateway", "compute")),
  ),
  "chassis and gateways": script(
    ["admin POST networks as outside", { ...VLAN, "router:external": true }],
    ["admin POST subnets", { ...subnet("@outside", "10.8.0"), enable_dhcp: false }],
    ["admin POST routers as edge", { external_gateway_info: { network_id: "@outside" } }],
    "admin GET routers/@edge/l3-agents",
    "admin GET agents/gateway/l3-routers",
    ["admin PUT agents/gateway/l3-routers/@edge", { ha_chassis_priority: 7 }],
    "admin GET routers/@edge/l3-agents",
    ["admin POST agents/gateway/l3-routers", { router_id: "@edge" }],
    ["admin POST agents/compute/l3-routers", { router_id: "@edge" }],
    "admin DELETE agents/gateway/l3-routers/@edge",
    "admin GET routers/@edge/l3-agents",
    ["admin POST agents/gateway/l3-routers", { router_id: "@edge" }],
    "admin GET routers/@edge/l3-agents",
  ),
};
