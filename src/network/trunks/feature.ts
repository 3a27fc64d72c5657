import type { Feature } from "../conventions/definition.ts";
import { trunksOfPorts } from "./on-ports.ts";
import { trunkCollection } from "./rules.ts";

export const trunkFeature: Feature = {
  collections: [trunkCollection],
  additions: [trunksOfPorts],
  extensions: { trunk: "Trunk Extension", "trunk-details": "Trunk port details" },
};
