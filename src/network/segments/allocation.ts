/** Hands out VLANs and VNIs: from a project's own ranges first, then from those that all projects share. */
import { sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import type { Batch } from "../conventions/definition.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import { currentAttachment } from "../ovn/store.ts";
import { segmentRanges } from "../segment-ranges/store.ts";
import { freeRuns, type Interval, type Placement, poolOf, takenAmong } from "./store.ts";
import { checkPlacement, configuredRanges } from "./types.ts";

export interface Claim {
  /** It is completed in place. With no type, it gets one of the project network types. */
  placement: Placement;
  project: string;
}

type Span = Interval & Omit<Placement, "segmentation_id">;
type Range = Omit<Placement, "segmentation_id"> & { minimum: number; maximum: number };

const keyOf = (placement: Placement) => `${poolOf(placement)}:${placement.segmentation_id}`;
const isComplete = (placement: Placement) =>
  placement.network_type === "flat" || placement.segmentation_id !== null;

const spanOf = ({ network_type, physical_network, minimum, maximum }: Range): Span => ({
  network_type,
  physical_network,
  pool: poolOf({ network_type, physical_network }),
  first: minimum,
  last: maximum,
});

const without = (spans: Span[], hole: Span): Span[] =>
  spans.flatMap((span) =>
    span.pool !== hole.pool
      ? [span]
      : [
          { ...span, last: Math.min(span.last, hole.first - 1) },
          { ...span, first: Math.max(span.first, hole.last + 1) },
        ].filter(({ first, last }) => first <= last),
  );

function inUse({ network_type: type, physical_network: physical, segmentation_id: id }: Placement) {
  const refuse = (name: string, what: string) =>
    fault(409, name, `Unable to create the network. ${what} is in use.`);
  if (type === "flat") return refuse("FlatNetworkInUse", `Physical network ${physical}`);
  if (type === "vlan") return refuse("VlanIdInUse", `The VLAN ${id} on physical network ${physical}`);
  return refuse("TunnelIdInUse", `The tunnel ID ${id}`);
}

/** Gives the keys of what the claims name outright, which must all be free. */
async function checkNamed({ session }: Batch, named: Placement[]): Promise<Set<string>> {
  if (named.length === 0) return new Set();
  const [rows = []] = await session.db.batch([takenAmong(named)]);
  const taken = new Set(rows.map((row) => `${row.pool}:${row.tag}`));
  for (const placement of named) {
    if (taken.has(keyOf(placement))) throw inUse(placement);
    taken.add(keyOf(placement));
  }
  return taken;
}

function takeFrom(span: Span, runs: Interval[], taken: Set<string>): Placement | undefined {
  const { network_type, physical_network } = span;
  for (const run of runs) {
    if (run.pool !== span.pool || run.first < span.first) continue;
    while (run.first <= Math.min(run.last, span.last)) {
      const placement = { network_type, physical_network, segmentation_id: run.first++ };
      if (!taken.has(keyOf(placement))) return placement;
    }
  }
  return undefined;
}

async function complete({ session }: Batch, claims: Claim[], taken: Set<string>): Promise<void> {
  const ranges = await session.db.get(segmentRanges.all(sql`not "default"`));
  const reserved = ranges.filter((range) => !range.shared);
  const common = [...configuredRanges(session.settings), ...ranges.filter((range) => range.shared)].map(
    spanOf,
  );
  const shared = reserved.map(spanOf).reduce(without, common);
  const ownedBy = (project: string) => reserved.filter((range) => range.project_id === project).map(spanOf);
  const own = [...new Set(claims.map((claim) => claim.project))].flatMap(ownedBy);
  const runs = await session.db.get(freeRuns([...own, ...shared], claims.length + taken.size));

  for (const { placement, project } of claims) {
    const types: string[] = placement.network_type
      ? [placement.network_type]
      : session.settings.project_network_types;
    const spans = types
      .flatMap((type) => [...ownedBy(project), ...shared].filter((span) => span.network_type === type))
      .filter((span) => !placement.physical_network || span.physical_network === placement.physical_network);
    let found: Placement | undefined;
    for (const span of spans) found ??= takeFrom(span, runs, taken);
    if (!found) {
      throw fault(
        503,
        "NoNetworkAvailable",
        "Unable to create the network. No project network is available for allocation.",
      );
    }
    taken.add(keyOf(found));
    Object.assign(placement, found);
  }
}

/** An OVN that tunnels with VXLAN has room for far fewer ids. */
async function checkOvnCanCarry({ session }: Batch, placements: Placement[]): Promise<void> {
  const most = (await session.db.get(currentAttachment()))?.max_tunid;
  if (most && placements.some(({ segmentation_id: id }) => id !== null && id > most))
    throw invalidInput(`Segmentation ID should be lower or equal to ${most}`);
}

/** Checks and completes the placements. The batch is planned again if a rival takes one first. */
export async function allocate(batch: Batch, claims: Claim[]): Promise<void> {
  const placements = claims.map((claim) => claim.placement);
  for (const placement of placements)
    if (placement.network_type) checkPlacement(batch.session.settings, placement);
  const open = claims.filter((claim) => !isComplete(claim.placement));
  const taken = await checkNamed(batch, placements.filter(isComplete));
  if (open.length > 0) await complete(batch, open, taken);
  batch.write(guard(sql`not exists (${takenAmong(placements)})`));
  await checkOvnCanCarry(batch, placements);
}
