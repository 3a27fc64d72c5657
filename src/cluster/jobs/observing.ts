/** Which jobs go on while Rackwire only observes. */
import type { Epoch } from "../../epoch/interface.ts";
import type { Job } from "./store.ts";
import type { OpInput } from "./stored-work.ts";

const CATALOGUE = /^OP_(GROUP_|NETWORK_|TAGS_)|_SET_PARAMS$|_QUERY_|^OP_(NODE_REMOVE|CLUSTER_REDIST_CONF)$/;

/** The others are refused at once. One of these fails only if its plan turns out to have steps. */
export const mayBeCatalogueOnly = (op: OpInput): boolean => Boolean(op.dry_run) || CATALOGUE.test(op.OP_ID);

/** What was queued before was asked for on other knowledge, so it waits even if it needs no host. */
export const isHeld = (job: Job, epoch: Epoch | undefined): boolean =>
  epoch?.resumed_at === null && (job.work !== null || (job.created_at ?? 0) < epoch.began_at);
