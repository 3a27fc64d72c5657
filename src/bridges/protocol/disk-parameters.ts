import type { DiskTemplate } from "./disks.ts";

export const DISK_DEFAULTS: Record<DiskTemplate, Record<string, string | number | boolean>> = {
  diskless: {},
  file: {},
  sharedfile: {},
  plain: { stripes: 1 },
  drbd: {},
};
