import { addGroup, assignNodes, modifyGroup, removeGroup, renameGroup } from "../groups/opcodes.ts";
import type { Feature } from "../jobs/feature.ts";
import { connectNetwork, disconnectNetwork } from "../networks/connections.ts";
import { addNetwork, modifyNetwork, removeNetwork, renameNetwork } from "../networks/opcodes.ts";
import { modifyNode } from "../nodes/modify.ts";
import { removeNode } from "../nodes/remove.ts";
import { catchUp, setOnline } from "../nodes/returning.ts";
import { modifyCluster, redistributeConfig } from "./opcodes.ts";

export const configFeature: Feature = {
  opcodes: [
    ...[modifyCluster, redistributeConfig, modifyNode, removeNode],
    ...[addGroup, modifyGroup, renameGroup, removeGroup, assignNodes],
    ...[addNetwork, modifyNetwork, renameNetwork, removeNetwork, connectNetwork, disconnectNetwork],
  ],
  steps: [catchUp, setOnline],
};
