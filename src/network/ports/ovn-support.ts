/** Which ports OVN's switch carries itself. Only on those can it shape or log traffic. */
import { type SQL, sql } from "drizzle-orm";
import { Owner } from "./owners.ts";
import { type Port, ports } from "./store.ts";

export const UNBOUND = "unbound";
export const BINDING_FAILED = "binding_failed";

export const SWITCHED_VIF_TYPES = ["ovs", "vhostuser"];
const NOT_BOUND = [UNBOUND, BINDING_FAILED];

export const isSwitched = ({ vif_type, vnic_type }: Port): boolean =>
  NOT_BOUND.includes(vif_type) ? vnic_type === "normal" : SWITCHED_VIF_TYPES.includes(vif_type);

const EXTERNAL_VNIC_TYPES = ["direct", "direct-physical", "macvtap", "baremetal"];

/** Its traffic passes no chassis's switch, so one chassis answers its DHCP from afar. */
export const isExternal = ({ vnic_type, profile }: Pick<Port, "vnic_type" | "profile">): boolean =>
  EXTERNAL_VNIC_TYPES.includes(vnic_type) &&
  !(Array.isArray(profile.capabilities) && profile.capabilities.includes("switchdev"));

/** Whether its status is that of its switch port. A gateway's is that of its chassis, and a machine's that of its binding. */
export const followsUp = (port: Pick<Port, "vnic_type" | "profile" | "vif_type" | "device_owner">): boolean =>
  ![Owner.floatingIp, Owner.routerGateway, Owner.metadata].some((owner) => owner === port.device_owner) &&
  port.vnic_type !== "baremetal" &&
  !(isExternal(port) && NOT_BOUND.includes(port.vif_type));

/** `isSwitched`, over the ports' table. */
export const switched: SQL = sql`iif(${ports.table.vif_type} in ${NOT_BOUND},
  ${ports.table.vnic_type} = 'normal', ${ports.table.vif_type} in ${SWITCHED_VIF_TYPES})`;
