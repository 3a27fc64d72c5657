import type { Feature } from "../jobs/feature.ts";
import { connectNetwork, disconnectNetwork } from "./connections.ts";
import { addNetwork, modifyNetwork, removeNetwork, renameNetwork } from "./opcodes.ts";

export const networkFeature: Feature = {
  opcodes: [addNetwork, modifyNetwork, renameNetwork, removeNetwork, connectNetwork, disconnectNetwork],
};
