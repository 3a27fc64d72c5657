/** The things that have tags. */
import type { Context } from "../../context.ts";
import { readCluster } from "../config/founding.ts";
import { saveCluster, saveGroup, saveNetwork, saveNode } from "../config/saving.ts";
import { byHostName, type Changes, type Named } from "../conventions/record.ts";
import { groupNamed } from "../groups/store.ts";
import { saveInstance } from "../instances/saving.ts";
import { instances } from "../instances/store.ts";
import { networkNamed } from "../networks/store.ts";
import { nodes } from "../nodes/store.ts";

interface Tagged extends Named {
  tags: string[];
}

export interface Taggable extends Tagged {
  retag(tags: string[]): Changes;
}

function kind<Row extends Tagged>(
  save: (before: Row, values: { tags: string[] }) => Changes,
  find: (context: Context, name: string) => Promise<Row | undefined>,
) {
  return async (context: Context, name: string): Promise<Taggable | undefined> => {
    const row = await find(context, name);
    return row && { ...row, retag: (tags) => save(row, { tags }) };
  };
}

export const TAGGABLE = {
  cluster: kind(saveCluster, readCluster),
  instance: kind(saveInstance, ({ db }, name) => db.get(byHostName(instances, name))),
  node: kind(saveNode, ({ db }, name) => db.get(byHostName(nodes, name))),
  nodegroup: kind(saveGroup, ({ db }, name) => db.get(groupNamed(name))),
  network: kind(saveNetwork, ({ db }, name) => db.get(networkNamed(name))),
};

export type TagKind = keyof typeof TAGGABLE;
