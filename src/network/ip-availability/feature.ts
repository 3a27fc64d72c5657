import type { Feature } from "../conventions/definition.ts";
import { availabilityCollection } from "./rules.ts";

export const ipAvailabilityFeature: Feature = {
  collections: [availabilityCollection],
  extensions: {
    "network-ip-availability": "Network IP Availability",
    "network-ip-availability-details": "Network IP Availability Details",
  },
};
