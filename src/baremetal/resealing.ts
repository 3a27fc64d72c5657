/** Everywhere that bare metal keeps sealed values. One that is missing here is lost when its key is retired. */
import { sealedBlobs } from "../secrets/sealed-blobs.ts";
import { sealedColumn } from "../secrets/sealed-column.ts";
import { inspectionRules } from "./inspection-rules/store.ts";
import { nodes } from "./nodes/store.ts";
import { volumeTargets } from "./volumes/store.ts";

export const sealedPlaces = [
  sealedColumn(nodes, "driver_secrets", "driver_info"),
  sealedColumn(nodes, "instance_secrets", "instance_info"),
  sealedColumn(nodes, "agent", "agent", "token"),
  sealedColumn(volumeTargets, "secrets", "properties"),
  sealedColumn(inspectionRules, "secrets", "operations"),
  sealedBlobs("config-drives/"),
];
