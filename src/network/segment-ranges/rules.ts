/** Ranges of VLANs and VNIs, for all projects or for one. The default ones mirror the settings. */
import { and, type SQL, sql } from "drizzle-orm";
import { guard } from "../../db/change.ts";
import { transact } from "../conventions/batch.ts";
import { type Batch, defineCollection, type Session } from "../conventions/definition.ts";
import { badRequest, fault, invalidInput } from "../conventions/errors.ts";
import { projectFor } from "../conventions/input.ts";
import { SEGMENTATION_LOCK } from "../networks/rules.ts";
import { poolOf, segments } from "../segments/store.ts";
import { configuredRanges, isNumbered } from "../segments/types.ts";
import { HIGHEST_ID } from "../settings-schema.ts";
import { showOccupancy } from "./occupancy.ts";
import { type SegmentRange, segmentRanges } from "./store.ts";

const { table } = segmentRanges;
const isDefault = sql`"default"`;

type Extent = Pick<SegmentRange, "network_type" | "physical_network" | "minimum" | "maximum">;
const keyOf = (range: Extent) => `${poolOf(range)}:${range.minimum}:${range.maximum}`;

function checkExtents(batch: Batch, ranges: SegmentRange[]): void {
  for (const { network_type: type, minimum, maximum } of ranges) {
    if (minimum <= maximum && isNumbered(type) && maximum <= HIGHEST_ID[type]) continue;
    const name = type === "vlan" ? "NetworkVlanRangeError" : "NetworkTunnelRangeError";
    throw fault(400, name, `Invalid network ${type} range: '${minimum}:${maximum}'.`);
  }
  const overlaps = () =>
    fault(409, "NetworkSegmentRangeOverlaps", "Network segment range overlaps with another range.");
  const sorted = [...ranges].sort(
    (one, other) => poolOf(one).localeCompare(poolOf(other)) || one.minimum - other.minimum,
  );
  for (const [index, range] of sorted.entries()) {
    const next = sorted[index + 1];
    if (next && poolOf(next) === poolOf(range) && next.minimum <= range.maximum) throw overlaps();
  }
  const wanted = JSON.stringify(
    ranges.map((range) => [range.uuid, poolOf(range), range.minimum, range.maximum]),
  );
  batch.refuseIf(
    sql`exists (select 1 from ${table}, json_each(${wanted}) where not ${isDefault} and uuid != value ->> 0
      and network_type || ':' || ifnull(physical_network, '') = value ->> 1 and maximum >= value ->> 2 and minimum <= value ->> 3)`,
    overlaps,
  );
}

/** Refuses the change if an id of the range, of those that `lost` picks, is in use. */
function keepUsed(batch: Batch, range: SegmentRange, lost?: SQL): void {
  if (range.default) {
    throw fault(
      400,
      "NetworkSegmentRangeDefaultReadOnly",
      `Network Segment Range ${range.uuid} is a default segment range which could not be updated or deleted.`,
    );
  }
  const within = sql`pool = ${poolOf(range)} and segmentation_id between ${range.minimum} and ${range.maximum}`;
  batch.refuseIf(sql`exists (select 1 from ${segments.table} where ${and(within, lost)})`, () =>
    fault(
      409,
      "NetworkSegmentRangeReferencedByProject",
      `Network Segment Range ${range.uuid} is referenced by one or more project networks.`,
    ),
  );
}

/** Allocation reads the settings themselves, so their rows need to be right only when someone looks. */
const mirrorSettings = (session: Session): Promise<void> =>
  transact(session, async (batch) => {
    const stored = await session.db.get(segmentRanges.all(isDefault));
    const wanted = configuredRanges(session.settings);
    const lacking = (others: Extent[]) => (range: Extent) => !others.map(keyOf).includes(keyOf(range));
    const [stale, missing] = [stored.filter(lacking(wanted)), wanted.filter(lacking(stored))];
    if (stale.length + missing.length === 0) return;
    batch.unchanged(rangeCollection, stored);
    batch.write(guard(sql`(select count(*) from ${table} where ${isDefault}) = ${stored.length}`));
    // These go even if they are in use: networks keep their ids.
    await batch.remove({ ...rangeCollection, beforeDelete: () => undefined }, stale);
    await batch.create(
      rangeCollection,
      missing.map((range) => ({ ...range, physical_network: range.physical_network ?? "", default: true })),
    );
  });

export const rangeCollection = defineCollection({
  resource: segmentRanges,
  member: "network_segment_range",
  plural: "network_segment_ranges",
  lenientMarker: true,
  notFound: (id) =>
    fault(404, "NetworkSegmentRangeNotFound", `Network Segment Range ${id} could not be found.`),
  visible: ({ caller }) => sql`(${table.shared} or ${table.project_id} = ${caller.projectId})`,
  lock: () => SEGMENTATION_LOCK,
  beforeRead: mirrorSettings,
  show: showOccupancy,

  beforeCreate(batch, items) {
    const ranges = items.map(({ row }) => row).filter((row) => !row.default);
    for (const range of ranges) {
      range.project_id = range.shared ? null : projectFor(batch.session, range.project_id || undefined);
      if (range.network_type !== "vlan") range.physical_network = "";
      else if (!range.physical_network) {
        throw badRequest("network_segment_range", "a VLAN range needs a physical_network");
      } else if (!Object.hasOwn(batch.session.settings.network_vlan_ranges, range.physical_network)) {
        throw invalidInput(
          "a VLAN range needs a physical_network that the setting network_vlan_ranges names",
        );
      }
    }
    checkExtents(batch, ranges);
  },
  beforeUpdate(batch, { before, row }) {
    keepUsed(batch, before, sql`segmentation_id not between ${row.minimum} and ${row.maximum}`);
    checkExtents(batch, [row]);
  },
  beforeDelete(batch, ranges) {
    for (const range of ranges) keepUsed(batch, range);
  },
});
