/** The commands that make the physical switches follow the record, through the operator's hook. */
import * as v from "valibot";
import { mapOf } from "./map-schema.ts";

/** In `hello`, if the config has a hook or declares that none is needed. */
export const SWITCHES_FEATURE = "switches";

/** One network on one NIC or bond. The hook reads this very form, so its keys are spelled as in the APIs. */
export const plug = v.object({
  port_id: v.string(),
  network_id: v.string(),
  mac_address: v.string(),
  mtu: v.number(),
  network_type: v.string(),
  physical_network: v.nullable(v.string()),
  segmentation_id: v.nullable(v.number()),
  /** The VLAN tag on the machine's cable, for a trunk's subport. Null is untagged. */
  tag: v.nullable(v.number()),
  local_link_information: v.array(mapOf(v.unknown())),
  local_group_information: v.nullable(mapOf(v.unknown())),
});

export const switchCommands = {
  /** Binds nothing unless all of `unbind` is gone. */
  "switches.apply": {
    args: v.object({ unbind: v.array(plug), bind: v.array(plug) }),
    result: v.object({}),
  },
} as const;

export type Plug = v.InferOutput<typeof plug>;
