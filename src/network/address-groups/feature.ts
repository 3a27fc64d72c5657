import type { Feature } from "../conventions/definition.ts";
import { addressGroupCollection } from "./rules.ts";

export const addressGroupFeature: Feature = {
  collections: [addressGroupCollection],
  extensions: { "address-group": "Address group" },
};
