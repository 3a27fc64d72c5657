/** What `status` and `why` both make of a bare metal node, so that they never disagree. */
import * as v from "valibot";
import { oneLine } from "./terminal.ts";

const maybe = v.nullable(v.string());

export const nodeSummary = v.object({
  uuid: v.string(),
  name: maybe,
  provision_state: v.string(),
  /** Whoever may not read it gets a notice, even where there is no error. */
  last_error: v.pipe(
    maybe,
    v.transform((text) => (text?.startsWith("** Value Redacted") ? null : text)),
  ),
  maintenance: v.boolean(),
  maintenance_reason: maybe,
  fault: maybe,
  health: maybe,
  conductor: maybe,
});
export type NodeSummary = v.InferOutput<typeof nodeSummary>;

export const hasFailed = ({ provision_state }: NodeSummary) => /^error$| failed$/.test(provision_state);
export const isHeld = ({ provision_state }: NodeSummary) => provision_state.endsWith(" hold");

/** A word that is safe to paste into a shell. */
export const handleOf = ({ name, uuid }: NodeSummary) => (name && /^\w[\w.-]*$/.test(name) ? name : uuid);

/** What is wrong, to follow the node's name. Maintenance that somebody chose is no problem. */
export function problemOf(node: NodeSummary): string | undefined {
  const { provision_state, last_error, fault, health, maintenance_reason } = node;
  const because = (cause: string | null) => (cause ? `: ${oneLine(cause)}` : ".");
  if (hasFailed(node)) return `is in the state ${provision_state}${because(last_error)}`;
  if (fault) return `is in maintenance for a ${fault}${because(maintenance_reason)}`;
  if (isHeld(node)) return `is in the state ${provision_state}, until somebody releases it.`;
  if (last_error) return `had an error${because(last_error)}`;
  return health === "Warning" || health === "Critical" ? `reports its health as ${health}.` : undefined;
}
