import type { Feature } from "../jobs/feature.ts";
import { rebootInstance, shutDownInstance, startInstance } from "./power.ts";
import { startGuest, stopGuest } from "./steps.ts";

export const guestFeature: Feature = {
  opcodes: [startInstance, shutDownInstance, rebootInstance],
  steps: [startGuest, stopGuest],
};
