import type { Feature } from "../conventions/definition.ts";
import { addressScopeCollection } from "./rules.ts";

export const addressScopeFeature: Feature = {
  collections: [addressScopeCollection],
  extensions: {
    "address-scope": "Address scope",
    "rbac-address-scope": "Add address_scope type to RBAC",
  },
};
