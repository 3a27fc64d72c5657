import type { GuestDisk } from "../../bridges/protocol/disks.ts";
import type { Instance } from "../instances/store.ts";
import type { JobContext } from "../jobs/opcode.ts";
import { disksOn } from "./disk-schema.ts";

/** The instance's disks, as the host of `node` needs to know them. They hold no secret. */
export const describeDisks = async (
  _context: JobContext,
  instance: Instance,
  node: string,
): Promise<GuestDisk[]> => disksOn(instance.disks, node);
