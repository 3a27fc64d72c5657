/** The keys of `[hypervisor]` for operating systems and exports. */
import * as v from "valibot";
import { CLOUD_IMAGE } from "../../../src/bridges/protocol/os.ts";

export const GANETI_EXPORT_DIR = "/var/lib/ganeti/export";
const GANETI_OS_PATH = [
  "/srv/ganeti/os",
  "/usr/local/lib/ganeti/os",
  "/usr/lib/ganeti/os",
  "/usr/share/ganeti/os",
];

const folder = v.pipe(v.string(), v.startsWith("/", "must be an absolute path"));

export const osConfig = {
  os_search_path: v.optional(v.array(folder), GANETI_OS_PATH),
  built_in_oses: v.optional(v.array(v.picklist([CLOUD_IMAGE, "noop"])), [CLOUD_IMAGE]),
  image_cache_gib: v.optional(v.pipe(v.number(), v.gtValue(0, "must be positive")), 20),
  export_dir: v.optional(folder, GANETI_EXPORT_DIR),
};
