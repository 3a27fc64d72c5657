import type { Feature } from "../conventions/definition.ts";
import { providerAttributes } from "./provider.ts";
import { segmentCollection } from "./rules.ts";

export const segmentFeature: Feature = {
  collections: [segmentCollection],
  additions: [providerAttributes],
  extensions: {
    "multi-provider": "Multi Provider Network",
    "net-mtu": "Network MTU",
    "net-mtu-writable": "Network MTU (writable)",
    provider: "Provider Network",
    segment: "Segment",
    "standard-attr-segment": "standard-attr-segment",
  },
};
