import type { Feature } from "../jobs/feature.ts";
import { addGroup, assignNodes, modifyGroup, removeGroup, renameGroup } from "./opcodes.ts";

export const groupFeature: Feature = {
  opcodes: [addGroup, modifyGroup, renameGroup, removeGroup, assignNodes],
};
