import type { Feature } from "../jobs/feature.ts";
import { modifyCluster, redistributeConfig } from "./opcodes.ts";

export const configFeature: Feature = { opcodes: [modifyCluster, redistributeConfig] };
