/** Nothing is stuck, and no fault has made work fail. */
import { isDeepStrictEqual } from "node:util";
import { isAtRest } from "../work/kinds.ts";

const IN_STEP = { state: "writing", problem: null, pending_changes: 0, pending_rows: 0 };

export const failedWork = ({ record }) =>
  record.nodes.flatMap(({ name, last_error }) =>
    last_error ? `The work on ${name} failed: ${last_error}` : [],
  );

export function* unfinishedWork({ record: { nodes, guests, unfinishedJobs, locks, bridges, sync } }) {
  for (const node of nodes)
    if (!isAtRest(node)) yield `The node ${node.name} is still in ${node.provision_state}.`;
  for (const { id, status, summary } of unfinishedJobs) yield `Job ${id}, ${summary}, is still ${status}.`;
  for (const { name } of locks) yield `The lock ${name} is still held.`;
  for (const { name, status } of guests)
    if (status.startsWith("ERROR")) yield `The guest ${name} is still ${status}.`;
  for (const { name, connected } of bridges) if (!connected) yield `The bridge ${name} has not come back.`;
  if (!isDeepStrictEqual(sync, IN_STEP)) yield `OVN is not in step: ${JSON.stringify(sync)}.`;
}

export const finished = (evidence) => [...failedWork(evidence), ...unfinishedWork(evidence)];
