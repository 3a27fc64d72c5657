/** The counts that read a whole table. A large fleet's are kept for a while, so a scrape's cost stops growing. */
import { nodesByState } from "../baremetal/interface.ts";
import { guestsByState, hostsByState } from "../cluster/interface.ts";
import type { Database } from "../db/database.ts";
import type { Sample } from "./exposition.ts";

export interface Census {
  at: number;
  nodes: Sample[];
  guests: Sample[];
  hosts: Sample[];
}

/** However often they are scraped, the counts read no more than this on average. */
const ROWS_A_SECOND = 1000;

export function isFresh({ at, nodes, guests, hosts }: Census, now: number): boolean {
  const rows = [...nodes, ...guests, ...hosts].reduce((sum, { value }) => sum + value, 0);
  return now >= at && now - at < Math.floor(rows / ROWS_A_SECOND) * 1000;
}

export async function takeCensus(db: Database): Promise<Census> {
  const [nodes, guests, hosts] = await db.read(nodesByState(), guestsByState(), hostsByState());
  return { at: Date.now(), nodes, guests, hosts };
}
