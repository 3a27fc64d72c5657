import type { Feature } from "../jobs/feature.ts";
import { balloonGuest, hotplugDevices, unplugDisk } from "./hotplug.ts";
import { rebootInstance, shutDownInstance, startInstance } from "./power.ts";
import { restartGuest, startGuest, stopGuest } from "./steps.ts";

export const guestFeature: Feature = {
  opcodes: [startInstance, shutDownInstance, rebootInstance],
  steps: [startGuest, stopGuest, restartGuest, hotplugDevices, unplugDisk, balloonGuest],
};
