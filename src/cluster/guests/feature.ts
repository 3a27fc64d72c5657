import type { Feature } from "../jobs/feature.ts";
import { startGuest, stopGuest } from "./steps.ts";

export const guestFeature: Feature = { opcodes: [], steps: [startGuest, stopGuest] };
