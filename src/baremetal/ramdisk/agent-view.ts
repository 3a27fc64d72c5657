/** The node as the agent sees it: only what its steps read, and no secret. */
import type { JsonObject } from "../../json.ts";
import { bootModeOf } from "../drivers/instance-info.ts";
import type { Node } from "../nodes/store.ts";
import type { World } from "../nodes/world.ts";

/** For a lookup, which anyone on the provisioning network can make. */
export function nodeForLookup({ uuid, properties, instance_info, driver_internal_info }: Node): JsonObject {
  const unlisted = Object.entries(driver_internal_info).filter(([key]) => !key.endsWith("_steps"));
  return { uuid, properties, instance_info, driver_internal_info: Object.fromEntries(unlisted) };
}

export function machineForAgent(world: World) {
  const { node, ports, settings } = world;
  const erasure = node.work?.erasure ?? settings.disk_erasure;
  return {
    node: {
      ...nodeForLookup(node),
      name: node.name,
      extra: node.extra,
      traits: node.traits,
      target_raid_config: node.target_raid_config,
      // Masked. The burn-in steps and vendors' hardware managers take their options from it.
      driver_info: node.driver_info,
      driver_internal_info: {
        ...node.driver_internal_info,
        deploy_boot_mode: bootModeOf(world),
        agent_enable_ata_secure_erase: erasure.ata_secure_erase,
        agent_enable_nvme_secure_erase: erasure.nvme_secure_erase,
        agent_continue_if_secure_erase_failed: erasure.overwrite_if_secure_erase_fails,
        agent_erase_devices_iterations: erasure.random_passes,
        agent_erase_devices_zeroize: erasure.final_zeros,
        agent_erase_skip_read_only: erasure.skip_read_only,
        disk_erasure_concurrency: erasure.disks_at_once,
      },
    },
    ports: ports.map(({ uuid, address, pxe_enabled }) => ({ uuid, address, pxe_enabled })),
  };
}
