/** Everywhere that bare metal keeps sealed values. One that is missing here is lost when its key is retired. */

import { sealedBlobs } from "../secrets/sealed-blobs.ts";
import { sealedColumn } from "../secrets/sealed-column.ts";
import { deployTemplates } from "./deploy-templates/store.ts";
import { REPORTS_PREFIX } from "./inspection/blobs.ts";
import { inspectionRules } from "./inspection-rules/store.ts";
import { nodes } from "./nodes/store.ts";
import { LOGS_PREFIX } from "./ramdisk/logs.ts";
import { runbooks } from "./runbooks/store.ts";
import { volumeTargets } from "./volumes/store.ts";

export const sealedPlaces = [
  sealedColumn(nodes, "driver_secrets", "driver_info"),
  sealedColumn(nodes, "instance_secrets", "instance_info"),
  sealedColumn(nodes, "agent", "agent", "token"),
  sealedColumn(nodes, "work", "work", "chosen"),
  sealedColumn(nodes, "work", "agent", "bootToken"),
  sealedColumn(volumeTargets, "secrets", "properties"),
  sealedColumn(inspectionRules, "secrets", "operations"),
  sealedColumn(deployTemplates, "secrets", "steps"),
  sealedColumn(runbooks, "secrets", "steps"),
  sealedBlobs("config-drives/"),
  sealedBlobs(LOGS_PREFIX),
  sealedBlobs(REPORTS_PREFIX),
];
