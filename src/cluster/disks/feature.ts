import type { Feature } from "../jobs/feature.ts";
import { copyVolume } from "./conversion.ts";
import { checkSource } from "./health.ts";
import { recordDisks } from "./recording.ts";
import { renameFiles } from "./renaming.ts";
import { activateDisks, deactivateDisks } from "./steps.ts";
import { awaitSync, createVolumes, lowerVolumes, raiseVolumes, removeVolumes } from "./volume-steps.ts";

export const diskFeature: Feature = {
  opcodes: [],
  steps: [
    activateDisks,
    awaitSync,
    checkSource,
    copyVolume,
    createVolumes,
    deactivateDisks,
    lowerVolumes,
    raiseVolumes,
    recordDisks,
    removeVolumes,
    renameFiles,
  ],
};
