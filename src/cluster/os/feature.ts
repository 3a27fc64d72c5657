import { exportSteps } from "../backups/export-steps.ts";
import { exportInstance, prepareExport } from "../backups/exporting.ts";
import { transferSteps } from "../backups/transfers.ts";
import type { Feature } from "../jobs/feature.ts";
import { reinstallInstance } from "./reinstall.ts";
import { recordName, renameInstance } from "./rename.ts";
import { runCreate, runRename, writeImage } from "./steps.ts";

export const osFeature: Feature = {
  opcodes: [reinstallInstance, renameInstance, prepareExport, exportInstance],
  steps: [runCreate, runRename, writeImage, recordName, ...exportSteps, ...transferSteps],
};
