/** Moves one disk's data to or from a dump, on the same node or another. */
import {
  COMPRESSIONS,
  type Compression,
  type DiskEnd,
  type Sink,
  type Source,
} from "../../bridges/protocol/os.ts";
import { toHex } from "../../secrets/bytes.ts";
import { hmacKeys } from "../../secrets/sealing.ts";
import { wrongInput } from "../conventions/errors.ts";
import { type Disk, diskOn } from "../disks/disk-schema.ts";
import { leniently } from "../disks/volume-steps.ts";
import { lineTo } from "../hosts/calling.ts";
import { readInstance } from "../instances/finding.ts";
import { defineStep, type StepContext } from "../jobs/step.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";
import type { Node } from "../nodes/store.ts";
import { describeInstallation } from "../os/environment.ts";
import { LONG_SECONDS } from "../os/steps.ts";

/** A disk's end is filled in when its step runs, since its OS parameters may be secret. */
type Planned<End> = Exclude<End, DiskEnd> | { kind: "disk"; instance: string; index: number; disk: Disk };

interface Transfer {
  id: string;
  from: string;
  to: string;
  source: Planned<Source>;
  sink: Planned<Sink>;
  compression: Compression;
}

export function compressionOf(tool: string): Compression {
  const known = COMPRESSIONS.find((each) => each === tool);
  if (known) return known;
  throw wrongInput(`Compression tool not allowed, tools allowed are [${COMPRESSIONS.slice(1).join(", ")}]`);
}

async function diskEnd(context: StepContext, end: Planned<never>): Promise<DiskEnd> {
  const instance = await readInstance(context, end.instance);
  const installation = await describeInstallation(context, instance);
  return { kind: "disk", installation, index: end.index, disk: diskOn(end.disk, instance.primary_node) };
}

const sourceOf = async (context: StepContext, { source }: Transfer) =>
  source.kind === "disk" ? diskEnd(context, source) : source;

/** Its key is derived, so it is stored nowhere. */
async function channelOf(context: StepContext, { id, from, compression }: Transfer) {
  const [secret] = await hmacKeys(context.env, "transfer");
  const key = await crypto.subtle.sign("HMAC", secret, new TextEncoder().encode(id));
  const { node } = await lineTo(context, from);
  return { address: node.secondary_ip, key: toHex(new Uint8Array(key)), compression };
}

const withdrawData = defineStep<{ id: string; node: string }>({
  name: "transfer.withdraw",
  async run(context, { id, node }) {
    await leniently(context, true, context.command(node, "transfer.withdraw", { id }));
    return {};
  },
});

/** From the offer at `port`, or else from `host` on the same bridge. */
const fetchData = defineStep<Transfer & ({ port: number } | { host: string })>({
  name: "transfer.fetch",
  timeoutSeconds: () => 7 * LONG_SECONDS,
  async run(context, transfer) {
    const from =
      "port" in transfer
        ? { ...(await channelOf(context, transfer)), port: transfer.port }
        : { host: transfer.host, source: await sourceOf(context, transfer) };
    const sink = transfer.sink.kind === "disk" ? await diskEnd(context, transfer.sink) : transfer.sink;
    await context.command(transfer.to, "transfer.fetch", { from, sink });
    return {};
  },
});

const offerData = defineStep<Transfer>({
  name: "transfer.offer",
  undo: ({ id, from }) => [withdrawData({ id, node: from })],
  async run(context, transfer) {
    const { id, from } = transfer;
    const args = { id, source: await sourceOf(context, transfer), ...(await channelOf(context, transfer)) };
    const { port } = await context.command(from, "transfer.offer", args);
    return { discovered: [fetchData({ ...transfer, port }), withdrawData({ id, node: from })] };
  },
});

export function transferring(
  from: Node,
  to: Node,
  what: Pick<Transfer, "source" | "sink" | "compression">,
): PlannedStep {
  const transfer = { id: crypto.randomUUID(), from: from.uuid, to: to.uuid, ...what };
  return from.bridge === to.bridge ? fetchData({ ...transfer, host: from.name }) : offerData(transfer);
}

export const transferSteps = [offerData, fetchData, withdrawData];
