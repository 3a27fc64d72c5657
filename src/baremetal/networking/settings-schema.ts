import * as v from "valibot";

/** A network on which the agent runs, by id or name. A node's `driver_info` may name its own under the same key. */
const network = v.optional(v.pipe(v.string(), v.maxLength(255)), "");

export const networkingSettings = {
  default_network_interface: v.optional(v.picklist(["noop", "flat", "neutron"]), "noop"),
  provisioning_network: network,
  cleaning_network: network,
  rescuing_network: network,
  servicing_network: network,
  inspection_network: network,
};
