import type { Feature } from "../jobs/feature.ts";
import { createInstance } from "./create.ts";
import { modifyInstance } from "./modify.ts";
import { allocateInstances } from "./multi-alloc.ts";
import { forgetInstance, removeInstance } from "./remove.ts";
import { restoreInstance } from "./restoring.ts";

export const instanceFeature: Feature = {
  opcodes: [createInstance, allocateInstances, modifyInstance, removeInstance],
  steps: [forgetInstance, restoreInstance],
};
