/** The audit trail of disk erasure: what was asked of the agent, and what it said of each disk. */
import type { JsonObject } from "../../json.ts";
import type { Draft } from "../nodes/draft.ts";
import type { NodeStep, NodeWork } from "./stored-work.ts";

/** How the agent's own steps erase. Any other is a hardware manager's. */
const METHODS = new Map([
  ["erase_devices", "full"],
  ["erase_devices_express", "express"],
  ["erase_devices_metadata", "metadata"],
]);

/** `erase_pstore` clears the kernel's crash records, which are on no disk. */
export const isErasure = (planned: NodeStep): planned is Extract<NodeStep, { name: "agent-step" }> =>
  planned.name === "agent-step" && /^erase_(?!pstore$)/.test(planned.step);

/** Does nothing for any other step. */
export function noteErasure(
  draft: Draft,
  work: NodeWork,
  planned: NodeStep,
  phase: "end" | "error",
  payload: JsonObject,
): void {
  if (!isErasure(planned)) return;
  draft.note(`rackwire.node.erase.${phase}`, {
    method: METHODS.get(planned.step) ?? "vendor",
    options: work.erasure ?? null,
    disks: null,
    ...payload,
  });
}
