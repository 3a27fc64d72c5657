/** The things that have tags. */
import type { Context } from "../../context.ts";
import { readCluster } from "../config/founding.ts";
import { clusters } from "../config/store.ts";
import { byHostName, type Changes, type Named, recordEntry } from "../conventions/record.ts";
import { groupNamed, groups } from "../groups/store.ts";
import { instances } from "../instances/store.ts";
import { networkNamed, networks } from "../networks/store.ts";
import { nodes } from "../nodes/store.ts";

interface Tagged extends Named {
  tags: string[];
}

export interface Taggable extends Tagged {
  retag(tags: string[]): Changes;
}

function kind<Row extends Tagged>(
  entryKind: string,
  resource: { update(before: Row, changes: { tags: string[] }): Changes },
  find: (context: Context, name: string) => Promise<Row | undefined>,
) {
  return async (context: Context, name: string): Promise<Taggable | undefined> => {
    const row = await find(context, name);
    if (!row) return undefined;
    const entries = [recordEntry(entryKind, "update", row)];
    return { ...row, retag: (tags) => ({ writes: resource.update(row, { tags }).writes ?? [], entries }) };
  };
}

export const TAGGABLE = {
  cluster: kind("config", clusters, readCluster),
  instance: kind("instance", instances, ({ db }, name) => db.get(byHostName(instances, name))),
  node: kind("node", nodes, ({ db }, name) => db.get(byHostName(nodes, name))),
  nodegroup: kind("group", groups, ({ db }, name) => db.get(groupNamed(name))),
  network: kind("network", networks, ({ db }, name) => db.get(networkNamed(name))),
};

export type TagKind = keyof typeof TAGGABLE;
