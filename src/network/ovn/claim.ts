/** Whether a bridge may write to the OVN that it has found. A record that does not know that OVN must not wipe it. */

import type { Claim } from "../../bridges/protocol/ovn.ts";
import type { Bridge } from "../../bridges/store.ts";
import type { Context } from "../../context.ts";
import { change, type Plan } from "../../db/change.ts";
import { isObserving, ONLY_OBSERVING } from "../../epoch/interface.ts";
import { standings } from "./bridges.ts";
import { ensureAttachment, type Provenance, provenanceOf } from "./mark.ts";
import { type Attachment, attachments, type Found } from "./store.ts";

const CAUSES: Record<Exclude<Provenance, "own"> | "unmarked", string> = {
  unmarked: "This OVN holds networks that this control plane did not put there, as Neutron's would be.",
  foreign: "This OVN was last written by another deployment, or this control plane has lost its database.",
  lost: "This OVN holds changes that this control plane does not know of, so its database was restored from a backup.",
};

const REMEDY =
  "A sync would change or delete rows, so nothing is written. `rackwire ovn plan` shows them, and `rackwire ovn accept` goes ahead.";

const isSame = (one: Found | null, other: Found) =>
  one?.database === other.database && one.mark === other.mark;

/** A bridge other than the claimant that is connected to the database. `last` counts even if it is silent. */
async function holderOf(context: Context, claimant: Bridge, database: string, last: string | null) {
  const all = await standings(context);
  return all.find(
    ({ bridge, status }) =>
      bridge.uuid !== claimant.uuid && (status ? status.database === database : bridge.uuid === last),
  )?.bridge;
}

/** Writes nothing if nothing differs, since a refused bridge asks every few seconds. */
export function amendAttachment<Result>(
  before: Attachment,
  changes: Partial<Attachment>,
  event: string,
  payload: Found & { bridge?: string },
  result: Result,
): Plan<Result> {
  if (attachments.changed(before, { ...before, ...changes }).length === 0)
    return { writes: [], entries: [], result };
  const entry = { type: `rackwire.ovn.${event}`, resourceId: before.deployment, payload: { ...payload } };
  return { writes: attachments.update(before, changes).writes, entries: [entry], result };
}

/** The refusal, or null if the bridge may write. */
export function judgeClaim(context: Context, bridge: Bridge, claim: Claim): Promise<string | null> {
  const { database, mark, plan } = claim;
  const found = { database, mark };
  const logged = { ...found, bridge: bridge.name };
  return change<string | null>(context, async () => {
    const attachment = await ensureAttachment(context);
    const { stop } = attachment;
    const observing = await isObserving(context.db);
    if (attachment.database !== null && attachment.database !== database) {
      const holder = await holderOf(context, bridge, attachment.database, attachment.bridge);
      const refusal = `Another OVN is attached, through bridge ${holder?.name}, and a deployment has only one. Point this bridge at that OVN, or stop that bridge first.`;
      if (holder) return { writes: [], entries: [], result: refusal };
    }

    const origin = mark === null ? "unmarked" : await context.db.get(provenanceOf(mark));
    // Pruning blurs the log, which must not lift a stop.
    const provenance = origin === "own" && isSame(stop, found) ? "lost" : origin;
    if (provenance === "own" || plan.updates + plan.deletes === 0 || isSame(attachment.accepted, found)) {
      if (observing) return { writes: [], entries: [], result: ONLY_OBSERVING };
      // The old mark may outlast the first rows, so the grant must hold for the next connection too.
      const accepted = provenance === "own" ? null : found;
      return amendAttachment(
        attachment,
        { database, bridge: bridge.uuid, stop: null, accepted },
        "attach",
        logged,
        null,
      );
    }

    const reason = `${CAUSES[provenance]} ${REMEDY}`;
    const isAnotherWaiting =
      stop !== null &&
      stop.database !== database &&
      (await holderOf(context, bridge, stop.database, stop.bridge));
    const changes =
      isAnotherWaiting || isSame(stop, found) ? {} : { stop: { ...found, bridge: bridge.uuid, reason } };
    // The stop is recorded even while observing, so that `rackwire resume` can lift it with the plan that it showed.
    return amendAttachment(attachment, changes, "stop", logged, observing ? ONLY_OBSERVING : reason);
  });
}
