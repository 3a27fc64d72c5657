import type { Draft } from "../nodes/draft.ts";
import { targetsOfNode, volumeTargets } from "./store.ts";

/** Targets and their passwords are the tenant's. Connectors are the machine's, and stay. */
export async function dropVolumeTargets({ context, node, writes, entries }: Draft): Promise<void> {
  for (const target of await context.db.get(targetsOfNode(node.uuid))) {
    const { uuid, node_uuid } = target;
    writes.push(...volumeTargets.remove(target));
    entries.push({
      type: "baremetal.volumetarget.delete.end",
      resourceId: uuid,
      relatedId: node_uuid,
      projects: [node.owner, node.lessee],
      payload: { uuid, node_uuid },
    });
  }
}
