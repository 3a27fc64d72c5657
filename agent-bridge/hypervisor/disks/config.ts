/** The keys of `[hypervisor]` that say where disks may be. Nothing that the API asks for reaches beyond them. */
import * as v from "valibot";
import { lvmName } from "../../../src/bridges/protocol/disk-parameters.ts";
import { isPlainPath } from "../../../src/bridges/protocol/disks.ts";

const path = v.pipe(
  v.string(),
  v.transform((text) => text.replace(/\/+$/, "")),
  v.check(isPlainPath, 'must be an absolute path, as in "/srv/ganeti/file-storage"'),
);

/** With `kept_in`, this host has the folder somewhere other than where the cluster says. */
const folder = v.union(
  [path, v.strictObject({ path, kept_in: path })],
  'must be an absolute path, or { path = "...", kept_in = "..." }',
);

export const diskConfig = {
  file_storage_paths: v.optional(v.array(folder), []),
  shared_file_storage_paths: v.optional(v.array(folder), []),
  volume_groups: v.optional(v.array(lvmName), []),
};
