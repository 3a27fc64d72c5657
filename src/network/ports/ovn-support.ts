/** Which ports OVN's switch carries itself. Only on those can it shape or log traffic. */
import { type SQL, sql } from "drizzle-orm";
import { BINDING_FAILED, UNBOUND } from "./binding.ts";
import { type Port, ports } from "./store.ts";

export const SWITCHED_VIF_TYPES = ["ovs", "vhostuser"];
const NOT_BOUND = [UNBOUND, BINDING_FAILED];

export const isSwitched = ({ vif_type, vnic_type }: Port): boolean =>
  NOT_BOUND.includes(vif_type) ? vnic_type === "normal" : SWITCHED_VIF_TYPES.includes(vif_type);

/** The same, over the ports' table. */
export const switched: SQL = sql`iif(${ports.table.vif_type} in ${NOT_BOUND},
  ${ports.table.vnic_type} = 'normal', ${ports.table.vif_type} in ${SWITCHED_VIF_TYPES})`;
