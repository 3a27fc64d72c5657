import type { Feature } from "../jobs/feature.ts";
import { createInstance } from "./create.ts";
import { modifyInstance, restoreInstance } from "./modify.ts";
import { allocateInstances } from "./multi-alloc.ts";
import { forgetInstance, removeInstance } from "./remove.ts";

export const instanceFeature: Feature = {
  opcodes: [createInstance, allocateInstances, modifyInstance, removeInstance],
  steps: [forgetInstance, restoreInstance],
};
