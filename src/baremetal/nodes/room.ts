import { ApiError } from "../../errors.ts";
import { PlatformLimit } from "../../limits.ts";
import type { Node } from "./store.ts";

/** For the steps of running work, the agent's session and an error. */
const WORK_BYTES = 250_000;

/** Work that could not record its next step, or its failure, would keep the node locked for good. */
export function requireRoomForWork(node: Node, moreBytes = 0): void {
  const own = { ...node, work: null, agent: null, last_error: null, driver_internal_info: null };
  const text = JSON.stringify(own);
  const room = PlatformLimit.rowBytes - WORK_BYTES - moreBytes;
  if (text.length * 3 <= room || new TextEncoder().encode(text).length <= room) return;
  throw new ApiError(
    413,
    `The node would be larger than the limit of ${PlatformLimit.rowBytes} bytes, of which ${WORK_BYTES} are kept for its running work.`,
  );
}
