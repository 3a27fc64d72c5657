/** The networks on which the agent runs, by id or name. A node's `driver_info` may name its own under the same key. */
import * as v from "valibot";

const network = v.optional(v.pipe(v.string(), v.maxLength(255)), "");

export const networkingSettings = {
  provisioning_network: network,
  cleaning_network: network,
  rescuing_network: network,
  servicing_network: network,
  inspection_network: network,
};
