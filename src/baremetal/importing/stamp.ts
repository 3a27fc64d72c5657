import { type SQL, sql } from "drizzle-orm";
import { type Node, nodes } from "../nodes/store.ts";

/**
 * A later import may overwrite a row only if nothing in Rackwire has changed it. Every change adds 1 to a row's
 * revision, and an import adds this much, so such a row is one whose revision is a multiple of it.
 */
export const STAMP = 2 ** 20;

export const isAsImported = ({ revision }: { revision: number }): boolean =>
  revision > 0 && revision % STAMP === 0;

/** Follows the update of a node that only records what was observed, which must not keep a later import out. */
export const keepStamp = (before: Node): SQL[] =>
  isAsImported(before)
    ? [sql`update ${nodes.table} set revision = ${before.revision + STAMP} where uuid = ${before.uuid}`]
    : [];
