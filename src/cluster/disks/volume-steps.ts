/** Steps that work on the disks that they are given, whatever the instance's row says by then. */
import { inSync, isSyncing } from "../../bridges/protocol/disks.ts";
import { execFailed, OpError } from "../conventions/errors.ts";
import { defineStep, type StepContext, type StepMaker } from "../jobs/step.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";
import { areMirrored, type Disk, disksOn } from "./disk-schema.ts";
import { linkedDisks, readSite } from "./site.ts";

/** Disks, and the nodes that they are on. */
export interface Layout {
  primary: string;
  secondary: string | null;
  disks: Disk[];
}

/** Enough to write them through at 5 MiB/s. */
export const secondsToWrite = (disks: Disk[]) => 600 + disks.reduce((sum, { size }) => sum + size, 0) / 5;

/** With `lenient`, a failure is only logged. */
export async function leniently<Value>(
  context: StepContext,
  lenient: boolean | undefined,
  work: Promise<Value>,
) {
  return work.catch((error) => {
    if (!lenient || !(error instanceof OpError)) throw error;
    context.log(` - WARNING: ${error.message}`);
    return undefined;
  });
}

interface OnNode {
  node: string;
  disks: Disk[];
  lenient?: boolean;
}

export const removeVolumes = defineStep<OnNode>({
  name: "volumes.remove",
  async run(context, { node, disks, lenient }) {
    const args = { disks: disksOn(disks, node) };
    await leniently(context, lenient, context.commandOrLater(node, "disks.remove", args));
    return {};
  },
});

export const lowerVolumes = defineStep<OnNode>({
  name: "volumes.lower",
  async run(context, { node, disks, lenient }) {
    const args = { disks: disksOn(disks, node) };
    await leniently(context, lenient, context.commandOrLater(node, "disks.deactivate", args));
    return {};
  },
});

/** Bare volumes, which can be removed while the mirror that they belonged to goes on with others. */
export function backingOf(
  disks: Disk[],
  node: string,
  parts: ("data" | "meta")[] = ["data", "meta"],
): Disk[] {
  return disks.flatMap((disk) => {
    const replica = disk.volume.type === "drbd" && disk.volume.replicas.find((each) => each.node === node);
    return replica ? parts.map((part) => ({ ...disk, volume: { type: "plain", ...replica[part] } })) : [];
  });
}

interface Creation {
  node: string;
  /** Whose group gives the parameters. */
  primary: string;
  disks: Disk[];
  /** Their data will come from elsewhere, or is there already. */
  unwiped?: boolean;
  /** What to remove after a failure, if not the whole of these disks. */
  made?: Disk[];
}

export const createVolumes = defineStep<Creation>({
  name: "volumes.create",
  timeoutSeconds: ({ disks }) => secondsToWrite(disks),
  undo: ({ node, disks, made = disks }) => [removeVolumes({ node, disks: made })],
  async run(context, { node, primary, disks, unwiped }) {
    const site = disks.every(({ volume }) => "path" in volume) ? undefined : await readSite(context, primary);
    const data = (areMirrored(disks) ? site?.drbd["data-stripes"] : site?.plain.stripes) ?? 1;
    await context.command(node, "disks.create", {
      disks: disksOn(disks, node),
      wipe: context.cluster.params.prealloc_wipe_disks && !unwiped,
      stripes: { data, meta: site?.drbd["meta-stripes"] ?? 1 },
    });
    return {};
  },
});

export interface Raising {
  side: "primary" | "secondary";
  occasion?: "first" | "swap";
  /** Both sides may write, for a migration. `open` also makes the secondary a primary. */
  sharing?: "allow" | "open";
  ignoreSize?: boolean;
}

/** Activates one side, and gives the devices' paths. An offline secondary is passed over where it can be. */
export async function raise(context: StepContext, layout: Layout, how: Raising): Promise<string[]> {
  const { primary, secondary, disks } = layout;
  const common = { ignoreSize: how.ignoreSize ?? false, occasion: how.occasion };
  if (!secondary || !areMirrored(disks)) {
    if (how.side === "secondary") return [];
    const args = { ...common, disks: disksOn(disks, primary), role: how.side, awaitPeer: false };
    return (await context.command(primary, "disks.activate", args)).paths;
  }
  const site = await readSite(context, primary, secondary);
  const onPrimary = how.side === "primary";
  const [node, peer] = [
    site.node(onPrimary ? primary : secondary),
    site.node(onPrimary ? secondary : primary),
  ];
  if (!onPrimary && node.offline && !how.occasion && !how.sharing) {
    context.log(` - WARNING: Node ${node.name} is offline, so the disks have no mirror`);
    return [];
  }
  const link = {
    local: node.secondary_ip,
    remote: peer.secondary_ip,
    parameters: site.drbd,
    twoPrimaries: how.sharing !== undefined,
  };
  const { paths, warnings } = await context.command(node.uuid, "disks.activate", {
    ...common,
    disks: await linkedDisks(context, disks, node.uuid, link),
    role: how.sharing === "open" ? "primary" : how.side,
    awaitPeer: !peer.offline,
  });
  for (const warning of warnings) context.log(` - WARNING: Node ${node.name}: ${warning}`);
  return paths;
}

export const raiseVolumes = defineStep<Layout & Raising & { undo?: PlannedStep[] }>({
  name: "volumes.raise",
  undo: ({ undo = [] }) => undo,
  run: (context, args) => raise(context, args, args).then(() => ({})),
});

interface Wait {
  node: string;
  minors: number[];
  /** The failure's message, if the mirrors end up degraded. Without one, that is only a warning. */
  failure?: string;
  /** It is enough that they have begun. */
  once?: boolean;
  /** Each round is twice as long as the last, so that a large disk adds few steps to its job. */
  seconds?: number;
}

export const awaitSync: StepMaker<Wait> = defineStep<Wait>({
  name: "volumes.sync",
  timeoutSeconds: ({ seconds = 0 }) => seconds + 600,
  async run(context, { seconds = 30, ...args }) {
    const wait = { minors: args.minors, withinSeconds: args.once ? 0 : seconds };
    const { mirrors } = await context.command(args.node, "disks.settle", wait);
    for (const [index, mirror] of mirrors.entries()) {
      if (typeof mirror?.percent !== "number") continue;
      const left = mirror.secondsLeft === null ? "no time estimate" : `${mirror.secondsLeft}s remaining`;
      context.log(` - INFO: - device drbd${args.minors[index]}: ${mirror.percent.toFixed(2)}% done, ${left}`);
    }
    if (!args.once && mirrors.some(isSyncing))
      return { discovered: [awaitSync({ ...args, seconds: Math.min(seconds * 2, 1800) })] };
    if (mirrors.every((mirror) => inSync(mirror) || isSyncing(mirror))) return {};
    if (args.failure) throw execFailed(args.failure);
    context.log(" - WARNING: Disk syncing has not returned a good status; check the instance");
    return {};
  },
});

/** No step, for disks that are not mirrored. */
export function awaitingSync({ primary, disks }: Layout, how: Pick<Wait, "failure" | "once"> = {}) {
  const minors = disksOn(disks, primary).flatMap(({ volume }) =>
    volume.type === "drbd" ? [volume.minor] : [],
  );
  return minors.length === 0 ? [] : [awaitSync({ node: primary, minors, ...how })];
}
