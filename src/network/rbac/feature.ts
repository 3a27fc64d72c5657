import type { Feature } from "../conventions/definition.ts";
import { rbacCollection } from "./rules.ts";

export const rbacFeature: Feature = {
  collections: [rbacCollection],
  extensions: { "rbac-policies": "RBAC Policies" },
};
