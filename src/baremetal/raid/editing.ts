import { notFound } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import type { JsonObject } from "../../json.ts";
import { plainInterface, unsupportedInterface } from "../drivers/hardware-types.ts";
import { type Draft, requireUnreserved } from "../nodes/draft.ts";
import { requireRoomForWork } from "../nodes/room.ts";
import { raidConfig } from "./config-schema.ts";
import { refuseScsi } from "./levels.ts";

/** An empty one clears it. */
export function setTargetRaid(draft: Draft, target_raid_config: JsonObject): void {
  requireUnreserved(draft);
  if (Object.keys(target_raid_config).length > 0) {
    if (draft.node.raid_interface === "no-raid")
      throw notFound(unsupportedInterface(draft.node.driver, "raid").message);
    const { logical_disks } = parseInput(raidConfig, target_raid_config, "RAID config");
    if (plainInterface(draft.node.raid_interface) === "redfish") refuseScsi(logical_disks);
  }
  draft.set({ target_raid_config });
  requireRoomForWork(draft.node);
  draft.note("baremetal.node.update.end", { changed: ["target_raid_config"] });
}
