import type { DiskTemplate, Pool } from "../../../src/bridges/protocol/disks.ts";
import type { HostFacts } from "../../../src/bridges/protocol/hosts.ts";
import { errorCode } from "../../error-text.ts";
import { CommandFailure } from "../../handler.ts";
import type { HostBasics } from "../host.ts";
import { filePools } from "./files.ts";
import { listGroups } from "./lvm.ts";
import { hasDrbd } from "./mirror-state.ts";

async function groupPools(host: HostBasics): Promise<Pool[]> {
  const groups = await listGroups(host);
  // In the config's order, since a cluster's first host gives it its default group.
  return host.config.volume_groups
    .flatMap((wanted) => groups.filter(({ name }) => name === wanted))
    .map(({ name, size, free }) => ({ type: "lvm-vg", name, total: size, free }));
}

/** A pool that cannot be read is left out, so that the host still reports its guests. */
export async function storageFacts(host: HostBasics): Promise<Pick<HostFacts, "diskTemplates" | "pools">> {
  const readings = [...filePools(host, "file"), ...filePools(host, "sharedfile"), groupPools(host)];
  const passOver = (error: unknown): Pool[] => {
    const cause = error instanceof CommandFailure ? error.message : errorCode(error);
    host.log.warn("Cannot read a storage pool", { host: host.config.name, cause });
    return [];
  };
  const pools = (await Promise.all(readings.map((reading) => reading.catch(passOver)))).flat();
  const has = (type: Pool["type"]) => pools.some((pool) => pool.type === type);
  const offered: [DiskTemplate, boolean][] = [
    ["diskless", true],
    ["file", has("file")],
    ["sharedfile", has("sharedfile")],
    ["plain", has("lvm-vg")],
    ["drbd", has("lvm-vg") && (await hasDrbd())],
  ];
  return { diskTemplates: offered.flatMap(([template, can]) => (can ? [template] : [])), pools };
}
