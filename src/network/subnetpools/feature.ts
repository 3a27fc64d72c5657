import type { Feature } from "../conventions/definition.ts";
import { poolActions } from "./actions.ts";
import { subnetPoolCollection } from "./rules.ts";
import { poolSharing } from "./sharing.ts";

export const subnetPoolFeature: Feature = {
  collections: [subnetPoolCollection],
  additions: [poolActions, poolSharing],
  extensions: {
    "default-subnetpools": "Default Subnetpools",
    subnet_allocation: "Subnet Allocation",
    subnet_onboard: "Subnet Onboard",
    "subnetpool-prefix-ops": "Subnet Pool Prefix Operations",
  },
};
