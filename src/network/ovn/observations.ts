/** The way back: what OVN says of chassis and ports goes into the record. A repeat writes nothing. */
import type { Observations } from "../../bridges/protocol/ovn.ts";
import { conflict } from "../../errors.ts";
import { transact } from "../conventions/batch.ts";
import type { Batch, Session } from "../conventions/definition.ts";
import { recordChassis } from "./observed-chassis.ts";
import { recordGateways, recordPorts } from "./observed-ports.ts";
import { continueReview } from "./review.ts";
import { type Attachment, attachments, currentAttachment } from "./store.ts";

async function attachmentTo({ session }: Batch, database: string): Promise<Attachment> {
  const attachment = await session.db.get(currentAttachment());
  if (attachment?.database === database && attachment.stop?.database !== database) return attachment;
  throw conflict(
    "This OVN is not attached, or is stopped, so what it reports is not recorded. Claim it first.",
  );
}

function highestTunnelId(options: Record<string, string>): number | null {
  return /^[1-9]\d{0,9}$/.test(options.max_tunid ?? "") ? Number(options.max_tunid) : null;
}

export async function observe(session: Session, observed: Observations): Promise<void> {
  const { database, chassis, options, ports, gateways } = observed;
  const isReviewing = await transact(session, async (batch) => {
    const before = await attachmentTo(batch, database);
    const after = {
      ...before,
      ...(chassis && (await recordChassis(batch, before, chassis))),
      ...(options && { max_tunid: highestTunnelId(options) }),
    };
    if (attachments.changed(before, after).length > 0) {
      batch.write(...attachments.update(before, after).writes);
      batch.log({ type: "rackwire.ovn.observe", resourceId: before.deployment, payload: { database } });
    }
    return after.review !== null;
  });
  // A gateway's binding needs its chassis in the record, so these are changes of their own.
  if (gateways?.length) await transact(session, (batch) => recordGateways(batch, gateways));
  if (ports?.length) await transact(session, (batch) => recordPorts(batch, ports));
  if (isReviewing) await continueReview(session);
}
