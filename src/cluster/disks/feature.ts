import type { Feature } from "../jobs/feature.ts";
import { activateInstanceDisks, deactivateInstanceDisks } from "./activation.ts";
import { copyVolume } from "./conversion.ts";
import { growDisk, growVolume } from "./grow.ts";
import { checkSource } from "./health.ts";
import { recordDisks } from "./recording.ts";
import { recreateDisks } from "./recreate.ts";
import { renameFiles } from "./renaming.ts";
import { replaceDisks } from "./replace.ts";
import { activateDisks, deactivateDisks } from "./steps.ts";
import { allowAllocation, modifyStorage, queryStorage, repairGroup, repairStorage } from "./storage.ts";
import { awaitSync, createVolumes, lowerVolumes, raiseVolumes, removeVolumes } from "./volume-steps.ts";

export const diskFeature: Feature = {
  opcodes: [
    activateInstanceDisks,
    deactivateInstanceDisks,
    growDisk,
    modifyStorage,
    queryStorage,
    recreateDisks,
    repairStorage,
    replaceDisks,
  ],
  steps: [
    activateDisks,
    allowAllocation,
    growVolume,
    repairGroup,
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
