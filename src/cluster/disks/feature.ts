import type { Feature } from "../jobs/feature.ts";
import { activateDisks, deactivateDisks } from "./steps.ts";
import { awaitSync, createVolumes, lowerVolumes, raiseVolumes, removeVolumes } from "./volume-steps.ts";

export const diskFeature: Feature = {
  opcodes: [],
  steps: [
    activateDisks,
    deactivateDisks,
    awaitSync,
    createVolumes,
    lowerVolumes,
    raiseVolumes,
    removeVolumes,
  ],
};
