/** Address changes as parts of a batch. Several may share one: each takes account of those before it. */
import type { Batch } from "../conventions/definition.ts";
import type { FixedIp } from "../ports/store.ts";
import { allocate, type Pending, type Wish } from "./allocator.ts";

interface Ledger extends Pending {
  /** The ports and subnets that the batch deletes. */
  deleted: Set<string>;
}

/** Keyed by the batch, so it lives exactly as long as one attempt at one change. */
const ledgers = new WeakMap<Batch, Ledger>();

export function ledgerOf(batch: Batch): Ledger {
  const ledger = ledgers.get(batch) ?? { held: [], released: [], deleted: new Set() };
  ledgers.set(batch, ledger);
  return ledger;
}

/** Sets an address aside for each wish that can be met. The caller writes `hold` once the ports exist. */
export async function reserve(batch: Batch, wishes: Wish[]): Promise<(FixedIp | undefined)[]> {
  const ledger = ledgerOf(batch);
  const ips = await allocate(batch.session.db, wishes, ledger);
  for (const ip of ips) if (ip) ledger.held.push(ip);
  return ips;
}
