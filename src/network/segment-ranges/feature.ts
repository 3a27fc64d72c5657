import type { Feature } from "../conventions/definition.ts";
import { rangeCollection } from "./rules.ts";

export const segmentRangeFeature: Feature = {
  collections: [rangeCollection],
  extensions: { "network-segment-range": "Neutron Network Segment Range" },
};
