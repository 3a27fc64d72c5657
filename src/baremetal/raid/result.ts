import { isJsonObject, type JsonObject, plainValue } from "../../json.ts";
import type { Draft } from "../nodes/draft.ts";

/** Capabilities come as `key:value,key:value`, or as an object. */
function withRaidLevel(capabilities: unknown, raid_level: string) {
  if (isJsonObject(capabilities)) return { ...capabilities, raid_level };
  const pairs = typeof capabilities === "string" ? capabilities.split(",") : [];
  return [...pairs.filter((pair) => !/^\s*(raid_level\s*:|$)/.test(pair)), `raid_level:${raid_level}`].join(
    ",",
  );
}

/** Records the volumes that the machine now has. A root volume also gives the node its size and its hint. */
export function recordRaid(draft: Draft, config: JsonObject): void {
  const last_updated = `${new Date().toISOString().replace("T", " ").slice(0, -1)}000`;
  draft.set({ raid_config: { ...config, last_updated } });
  const disks = Array.isArray(config.logical_disks) ? config.logical_disks.filter(isJsonObject) : [];
  const root = disks.find((disk) => disk.is_root_volume);
  if (!root) return;
  const { properties } = draft.node;
  const size = plainValue(root.size_gb);
  draft.set({
    properties: {
      ...properties,
      ...(typeof size === "number" && { local_gb: Math.trunc(size) }),
      ...(isJsonObject(root.root_device_hint) && { root_device: root.root_device_hint }),
      capabilities: withRaidLevel(properties.capabilities, String(root.raid_level)),
    },
  });
}
