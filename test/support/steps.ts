/** A chosen step, from a title such as `bios.factory_reset`. */
export const step = (title, more = {}) => ({
  interface: title.split(".")[0],
  step: title.split(".")[1],
  ...more,
});

export const MIRROR = {
  logical_disks: [{ size_gb: 100, raid_level: "1", controller: "software", is_root_volume: true }],
};
