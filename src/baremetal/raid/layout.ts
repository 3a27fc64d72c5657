/**
 * Chooses the drives of each logical disk. Volumes that exist keep their space, and one that already is what
 * was asked for is not made again, so the root volume and the rest can be built by separate steps.
 */
import type { Drive, StorageController } from "../../bridges/protocol/commands.ts";
import { invalid } from "../../errors.ts";
import type { LogicalDisk } from "./config-schema.ts";
import { LEVELS, type Level, levelNamed, refuseScsi } from "./levels.ts";

export const GIB = 2 ** 30;
const MOST_VOLUMES = 64;
/** The search is exponential at worst, and a real layout is found within a few tries. */
const MOST_TRIES = 2000;

export interface Volume {
  controller: string;
  raidType: string;
  drives: string[];
  /** Absent for all that the drives have left. */
  bytes?: number | undefined;
  name?: string | undefined;
}

interface Slot {
  controller: StorageController;
  drive: Drive;
}

interface Wish {
  disk: LogicalDisk;
  level: Level;
  named: Slot[] | undefined;
}

/** The bytes taken from each drive. */
type Usage = Map<Slot, number>;

const capacity = ({ drive }: Slot) => drive.bytes ?? 0;

/** The volumes to make, in order, each with the logical disk that it is for. Throws if there is no layout. */
export function layOut(disks: LogicalDisk[], controllers: StorageController[]) {
  refuseScsi(disks);
  if (disks.length > MOST_VOLUMES)
    throw invalid(`There are more than the limit of ${MOST_VOLUMES} logical disks.`);
  const capable = controllers.filter(({ raidTypes }) => raidTypes?.length !== 0);
  if (capable.length === 0)
    throw invalid("The BMC shows no RAID controller. Check that the machine has one, and is on.");
  const slots = capable.flatMap((controller) => controller.drives.map((drive) => ({ controller, drive })));
  const all = disks.map((disk) => wishFor(disk, slots));
  // Named drives first, and what takes all that is left last.
  const rank = ({ disk, named }: Wish) => (disk.size_gb === "MAX" ? 2 : 0) + (named ? 0 : 1);
  const wishes = withoutExisting(all, capable).sort((one, other) => rank(one) - rank(other));
  const reserved = new Set(
    all.flatMap(({ disk, named }) => (disk.share_physical_disks ? [] : (named ?? []))),
  );
  let tries = 0;
  let stuck = 0;

  function place(
    at: number,
    usage: Usage,
    closed: Set<Slot>,
  ): { disk: LogicalDisk; volume: Volume }[] | undefined {
    const wish = wishes[at];
    if (!wish) return [];
    stuck = Math.max(stuck, at);
    const { disk, level, named } = wish;
    const open = slots.filter((slot) => !closed.has(slot) && (disk.share_physical_disks || !usage.has(slot)));
    for (const chosen of named ? [named] : choices(wish, open, usage)) {
      const [first] = chosen;
      const share = sharePerDrive(wish, chosen, usage);
      if (!first || !share) continue;
      if (++tries > MOST_TRIES) return undefined;
      const after = new Map([
        ...usage,
        ...chosen.map((slot) => [slot, (usage.get(slot) ?? 0) + share] as const),
      ]);
      const rest = place(at + 1, after, disk.share_physical_disks ? closed : new Set([...closed, ...chosen]));
      if (!rest) continue;
      const bytes = disk.size_gb === "MAX" ? undefined : disk.size_gb * GIB;
      const drives = chosen.map(({ drive }) => drive.id);
      const volume = {
        controller: first.controller.id,
        raidType: level.raidType,
        drives,
        bytes,
        name: disk.volume_name,
      };
      return [{ disk, volume }, ...rest];
    }
    return undefined;
  }

  const layout = place(0, existingUsage(slots), reserved);
  if (layout) return layout;
  const { raid_level, size_gb } = wishes[stuck]?.disk ?? {};
  throw invalid(
    `failed to find matching physical disks for all logical disks: none are left for RAID ${raid_level} with size_gb ${size_gb}. Check the drives, and the volumes that exist.`,
  );
}

function wishFor(disk: LogicalDisk, slots: Slot[]): Wish {
  const level = LEVELS.get(disk.raid_level);
  if (!level) {
    throw invalid(
      `RAID level ${disk.raid_level} is not supported by the driver. Supported RAID levels: ${[...LEVELS.keys()].join(", ")}`,
    );
  }
  if (disk.controller === "software") throw invalid("Software RAID needs the raid_interface agent.");
  const own = slots.filter(({ controller }) => controller.id === (disk.controller ?? controller.id));
  if (disk.controller !== undefined && own.length === 0) {
    const known = [...new Set(slots.map(({ controller }) => controller.id))].join(", ");
    throw invalid(`There is no RAID controller ${disk.controller} with drives. There are: ${known}.`);
  }
  if (disk.size_gb === "MAX" && !disk.physical_disks && !disk.number_of_physical_disks) {
    throw invalid("'physical_disks' is missing from logical_disk while 'size_gb'='MAX' was requested.");
  }
  const named = disk.physical_disks?.map((id) => {
    const slot = own.find(({ drive }) => drive.id === id);
    if (slot) return slot;
    const known = own.map(({ drive }) => drive.id).join(", ");
    throw invalid(`The controller ${disk.controller} has no drive ${JSON.stringify(id)}. It has: ${known}.`);
  });
  return { disk, level, named: named && [...new Set(named)] };
}

function withoutExisting(wishes: Wish[], controllers: StorageController[]): Wish[] {
  const left = new Set(
    controllers.flatMap((controller) => controller.volumes.map((volume) => ({ controller, volume }))),
  );
  return wishes.filter(({ disk, level, named }) => {
    const match = [...left].find(({ controller, volume }) => {
      const drives = controller.drives.filter(({ id }) => volume.drives.includes(id));
      return (
        volume.raidType === level.raidType &&
        controller.id === (disk.controller ?? controller.id) &&
        volume.name === (disk.volume_name ?? volume.name) &&
        (disk.size_gb === "MAX" || Math.round((volume.bytes ?? 0) / GIB) === disk.size_gb) &&
        drives.length === (named?.length ?? disk.number_of_physical_disks ?? drives.length) &&
        drives.every((drive) => (named ? named.some((slot) => slot.drive === drive) : isOfKind(drive, disk)))
      );
    });
    return !(match && left.delete(match));
  });
}

function existingUsage(slots: Slot[]): Usage {
  const usage: Usage = new Map();
  for (const slot of slots) {
    for (const { raidType, bytes, drives } of slot.controller.volumes) {
      if (!raidType || !drives.includes(slot.drive.id)) continue;
      const dataDrives = levelNamed(raidType)?.[1].dataDrives(drives.length);
      usage.set(slot, (usage.get(slot) ?? 0) + (bytes && dataDrives ? bytes / dataDrives : capacity(slot)));
    }
  }
  return usage;
}

const isOfKind = ({ mediaType, protocol }: Drive, { disk_type, interface_type }: LogicalDisk) =>
  (!disk_type || mediaType?.toLowerCase() === disk_type) &&
  (!interface_type || protocol?.toLowerCase() === interface_type);

/** Sets of like drives on one controller: the smallest kind first, and the fewest of it. */
function* choices(wish: Wish, open: Slot[], usage: Usage): Generator<Slot[]> {
  const { disk } = wish;
  const kinds = new Map<string, Slot[]>();
  for (const slot of open.toSorted((one, other) => capacity(one) - capacity(other))) {
    const { controller, drive } = slot;
    if (controller.id !== (disk.controller ?? controller.id) || !isOfKind(drive, disk)) continue;
    const kind = JSON.stringify([controller.id, drive.mediaType, drive.protocol, drive.bytes]);
    kinds.set(kind, [...(kinds.get(kind) ?? []), slot]);
  }
  for (const like of kinds.values()) {
    // Drives that are shared already are filled before new ones are begun.
    const fullestFirst = like.toSorted((one, other) => (usage.get(other) ?? 0) - (usage.get(one) ?? 0));
    for (let count = 1; count <= like.length; count++) {
      if (count !== (disk.number_of_physical_disks ?? count)) continue;
      const least = disk.size_gb === "MAX" ? GIB : (disk.size_gb * GIB) / wish.level.dataDrives(count);
      const roomy = fullestFirst.filter((slot) => capacity(slot) - (usage.get(slot) ?? 0) >= least);
      if (roomy.length >= count) yield roomy.slice(0, count);
    }
  }
}

/** The bytes that the volume takes from each of these drives, or 0 if it cannot be built on them. */
function sharePerDrive({ disk, level }: Wish, chosen: Slot[], usage: Usage): number {
  const dataDrives = level.dataDrives(chosen.length);
  const offered = chosen[0]?.controller.raidTypes?.includes(level.raidType) ?? true;
  if (!dataDrives || !offered || chosen.length !== (disk.number_of_physical_disks ?? chosen.length)) return 0;
  const free = Math.min(...chosen.map((slot) => capacity(slot) - (usage.get(slot) ?? 0)));
  const share = disk.size_gb === "MAX" ? free : (disk.size_gb * GIB) / dataDrives;
  return share > 0 && share <= free ? share : 0;
}
