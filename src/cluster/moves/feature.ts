import type { Feature } from "../jobs/feature.ts";
import { evacuateNode, migrateNode } from "./emptying.ts";
import { failOverInstance, haltGuest } from "./failover.ts";
import { switchMachine } from "./fencing.ts";
import { rehome } from "./homes.ts";
import { migrateInstance } from "./migration.ts";
import { failMigration, finishMigration, keepGuest, receiveGuest, sendGuest } from "./migration-steps.ts";
import { powercycleNode } from "./powercycle.ts";

export const moveFeature: Feature = {
  opcodes: [migrateInstance, failOverInstance, migrateNode, evacuateNode, powercycleNode],
  steps: [
    rehome,
    receiveGuest,
    sendGuest,
    finishMigration,
    keepGuest,
    failMigration,
    haltGuest,
    switchMachine,
  ],
};
