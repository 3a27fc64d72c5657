/** A node's role. The master and its candidates have no duties: they are kept for the scripts that look at them. */
import { saveCluster, saveNode } from "../config/saving.ts";
import type { Cluster } from "../config/store.ts";
import { type Changes, together } from "../conventions/record.ts";
import type { Node } from "./store.ts";

export type Role = "master" | "master-candidate" | "regular" | "drained" | "offline";

export function roleOf(cluster: Pick<Cluster, "master">, node: Node): Role {
  if (node.offline) return "offline";
  if (node.drained) return "drained";
  if (!node.master_candidate) return "regular";
  return node.uuid === cluster.master ? "master" : "master-candidate";
}

/** Makes candidates of regular nodes until the pool is full. `spared` stays as it is. */
export function fillCandidatePool(
  all: Node[],
  size: number,
  log: (message: string) => void,
  spared?: Node,
): Changes {
  const wanting = Math.max(0, size - all.filter((node) => node.master_candidate).length);
  const promoted = all
    .filter(
      (node) =>
        node.uuid !== spared?.uuid && node.master_capable && roleOf({ master: null }, node) === "regular",
    )
    .slice(0, wanting);
  if (promoted.length > 0)
    log(` - INFO: Promoted nodes to master candidate role: ${promoted.map(({ name }) => name).join(", ")}`);
  return together(...promoted.map((node) => saveNode(node, { master_candidate: true })));
}

/** The title passes to a candidate when its holder is none, or is gone. `all` are the nodes as they will be. */
export function passTitle(cluster: Cluster, all: Node[]): Changes {
  const holder = all.find(({ uuid }) => uuid === cluster.master);
  const heir = holder?.master_candidate
    ? holder
    : (all.find((node) => node.master_candidate) ?? holder ?? all[0]);
  return heir && heir === holder ? {} : saveCluster(cluster, { master: heir?.uuid ?? null });
}
