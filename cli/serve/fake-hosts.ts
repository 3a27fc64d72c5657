/** The cluster's three hosts in `rackwire serve`. Their disks are files in the state folder. */
import { resolve } from "node:path";
import * as v from "valibot";
import { type HostConfig, hostConfig } from "../../agent-bridge/hypervisor/config.ts";
import type { State } from "./state.ts";

export function fakeHosts(state: State): HostConfig[] {
  const kept = (path: string, folder: string) => [{ path, kept_in: resolve(state.path("disks"), folder) }];
  return [1, 2, 3].map((number) =>
    v.parse(hostConfig, {
      name: `node${number}`,
      address: `192.0.2.${9 + number}`,
      hypervisors: ["fake"],
      cpus: 64,
      file_storage_paths: kept("/srv/ganeti/file-storage", `node${number}`),
      shared_file_storage_paths: kept("/srv/ganeti/shared-file-storage", "shared"),
      os_search_path: [],
      built_in_oses: ["noop"],
      export_dir: resolve(state.path("disks"), "exports", `node${number}`),
    }),
  );
}
