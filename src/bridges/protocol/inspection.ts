/** In-band inspection, and the discovery of machines that nobody has enrolled. */
import * as v from "valibot";

/** In `hello`: the bridge relays the agent's inventory. */
export const INSPECTION_FEATURE = "inspection";

/** An inventory is about 20 kB. The logs and the `extra-hardware` collector can add a hundred times that. */
export const MAX_INSPECTION_BYTES = 4 * 2 ** 20;
export const MAX_INTERFACES = 256;

/** POST `strayMachine`; `discoveryBoot`. */
export const DISCOVERY_PATH = "/rackwire/v1/uplink/discovery";

/** A machine that asks what to boot, and that no work has claimed. */
export const strayMachine = v.object({
  macs: v.pipe(v.array(v.pipe(v.string(), v.mac48())), v.nonEmpty(), v.maxLength(MAX_INTERFACES)),
});

/** Null unless it is to be discovered. Without a kernel and a ramdisk, the bridge's own are booted. */
export const discoveryBoot = v.nullable(
  v.object({ kernel: v.optional(v.string()), ramdisk: v.optional(v.string()), kernelArguments: v.string() }),
);

export type DiscoveryBoot = v.InferOutput<typeof discoveryBoot>;
