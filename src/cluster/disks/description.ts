import type { GuestDisk } from "../../bridges/protocol/disks.ts";
import type { Instance } from "../instances/store.ts";
import type { JobContext } from "../jobs/opcode.ts";

/** The instance's disks, as the host of `node` needs to know them. */
export async function describeDisks(
  _context: JobContext,
  instance: Instance,
  _node: string,
): Promise<GuestDisk[]> {
  return instance.disks.map(({ uuid, size, mode, volume }) => ({
    uuid,
    size,
    readOnly: mode === "ro",
    volume,
  }));
}
