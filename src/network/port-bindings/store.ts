import { document, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { ports } from "../ports/store.ts";

/** A port's bindings on hosts other than its own. Every change here bumps the port, whose revision guards them. */
export const inactiveBindings = new Resource({
  table: "inactive_port_bindings",
  key: "port_id",
  fields: {
    port_id: text({ references: () => ports.table.uuid }),
    host_id: text(),
    vnic_type: text(),
    profile: document(),
    vif_type: text(),
    vif_details: document(),
  },
  uniqueTogether: [["port_id", "host_id"]],
});

export type InactiveBinding = RowOf<typeof inactiveBindings>;
