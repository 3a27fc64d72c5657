import type { Draft } from "../nodes/draft.ts";
import { removalEntry } from "../notifications.ts";
import { targetsOfNode, volumeTargets } from "./store.ts";

/** Targets and their passwords are the tenant's. Connectors are the machine's, and stay. */
export async function dropVolumeTargets({ context, node, writes, entries }: Draft): Promise<void> {
  for (const target of await context.db.get(targetsOfNode(node.uuid))) {
    writes.push(...volumeTargets.remove(target));
    entries.push(removalEntry("volumetarget", target, node));
  }
}
