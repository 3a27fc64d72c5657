/** A network's segments as its own attributes, and the MTU that follows from them. */
import { eq, type SQL, sql } from "drizzle-orm";
import * as v from "valibot";
import { json, optionalInteger, optionalText } from "../../resources/field.ts";
import { isAmong } from "../../resources/page.ts";
import { type Batch, extend } from "../conventions/definition.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import { rowsOf } from "../conventions/reading.ts";
import * as is from "../conventions/scalars.ts";
import { networkCollection } from "../networks/rules.ts";
import { type Network, networks } from "../networks/store.ts";
import { allocate } from "./allocation.ts";
import { segmentCollection } from "./rules.ts";
import { type Placement, poolOf, type Segment, segments } from "./store.ts";
import { mostMtu, mtuTooBig } from "./types.ts";

const TYPE = "provider:network_type";
const PHYSICAL = "provider:physical_network";
const ID = "provider:segmentation_id";

const inputs = {
  [TYPE]: v.nullable(is.string(32)),
  [PHYSICAL]: v.nullable(is.string(64)),
  [ID]: v.nullable(is.integer()),
};
const provided = v.partial(v.strictObject(inputs));
type Provided = v.InferOutput<typeof provided>;

const { table } = segments;
const ofNetwork = eq(table.network_id, networks.table.uuid);
const hasSegment = (condition: SQL) =>
  sql`exists (select 1 from ${table} where ${ofNetwork} and ${condition})`;

const placementOf = (given: Provided): Placement => ({
  network_type: given[TYPE] ?? "",
  physical_network: given[PHYSICAL] || null,
  segmentation_id: given[ID] ?? null,
});

const providedBy = (placement: Placement): Provided => ({
  [TYPE]: placement.network_type,
  [PHYSICAL]: placement.physical_network,
  [ID]: placement.segmentation_id,
});

function requestedPlacements(network: Provided & { segments: Provided[] }): Placement[] {
  const isSingle = (network[TYPE] ?? network[PHYSICAL] ?? network[ID]) !== null;
  if (isSingle && network.segments.length > 0) {
    throw fault(
      400,
      "SegmentsSetInConjunctionWithProviders",
      "Segments and provider values cannot both be set.",
    );
  }
  const placements = (isSingle ? [network] : network.segments).map(placementOf);
  if (placements.some((each) => !each.network_type)) throw invalidInput("network_type required");
  const complete = placements.filter((each) => each.network_type === "flat" || each.segmentation_id !== null);
  if (new Set(complete.map((each) => JSON.stringify(each))).size < complete.length) {
    throw fault(400, "SegmentsContainDuplicateEntry", "Duplicate segment entry in request.");
  }
  return placements.length > 0 ? placements : [placementOf({})];
}

function fitMtu({ session }: Batch, network: Network, placements: Placement[]): void {
  const most = mostMtu(session.settings, placements);
  if (network.mtu > most) throw mtuTooBig(most);
  network.mtu ||= most;
}

function checkTagging({ qinq, vlan_transparent }: Network, placements: Placement[]): void {
  if (qinq && placements.some((each) => each.network_type !== "vlan")) {
    throw fault(400, "VlanQinqDriverError", "Backend does not support VLAN QinQ.");
  }
  if (vlan_transparent && placements.some((each) => each.network_type === "flat")) {
    throw fault(400, "VlanTransparencyDriverError", "Backend does not support VLAN Transparency.");
  }
}

async function renumber(
  batch: Batch,
  network: Network,
  [segment, other]: Segment[],
  id: number,
): Promise<void> {
  if (!segment || other) {
    throw invalidInput(
      "Provider network attributes can be updated only in provider networks with a single segment",
    );
  }
  if (segment.segmentation_id === id) return;
  if (segment.network_type !== "vlan") throw invalidInput("Only VLAN type networks can be updated");
  await allocate(batch, [{ placement: { ...segment, segmentation_id: id }, project: network.project_id }]);
  await batch.update(segmentCollection, segment, { segmentation_id: id });
}

export const providerAttributes = extend(networkCollection, {
  fields: {
    [TYPE]: optionalText({ input: inputs[TYPE] }),
    [PHYSICAL]: optionalText({ input: inputs[PHYSICAL] }),
    [ID]: optionalInteger({ input: inputs[ID] }),
    segments: json<Provided[]>([], { input: v.pipe(is.list(provided), v.maxLength(100)) }),
  },
  derived: () => ({
    segments: sql`select json_group_array(json_object(${sql.raw(`'${TYPE}', network_type, '${PHYSICAL}', physical_network, '${ID}', segmentation_id`)})
      order by ${table.id}) from ${table} where ${ofNetwork}`,
  }),
  filters: {
    [TYPE]: (values) => hasSegment(isAmong(table.network_type, values)),
    [PHYSICAL]: (values) => hasSegment(isAmong(table.physical_network, values)),
    [ID]: (values) => hasSegment(isAmong(table.segmentation_id, values.map(is.toInteger))),
  },
  show(_, items) {
    for (const { row, view } of items) {
      const unused = row.segments.length > 1 ? [TYPE, PHYSICAL, ID] : ["segments"];
      Object.assign(view, row.segments[0]);
      for (const name of unused) delete view[name];
    }
  },

  async beforeCreate(batch, items) {
    const planned = items.map(({ row }) => ({ row, placements: requestedPlacements(row) }));
    await allocate(
      batch,
      planned.flatMap(({ row, placements }) =>
        placements.map((placement) => ({ placement, project: row.project_id })),
      ),
    );
    for (const { row, placements } of planned) {
      fitMtu(batch, row, placements);
      checkTagging(row, placements);
      row.segments = placements.map(providedBy);
    }
  },
  async afterCreate(batch, items) {
    const givens = items.flatMap(({ row }) =>
      row.segments
        .map(placementOf)
        .map((placement) => ({ ...placement, network_id: row.uuid, pool: poolOf(placement) })),
    );
    await batch.create(segmentCollection, givens);
  },
  async beforeUpdate(batch, { before, given, row }) {
    const differs = (name: typeof TYPE | typeof PHYSICAL) =>
      given[name] && given[name] !== before.segments[0]?.[name];
    if (given.segments || differs(TYPE) || differs(PHYSICAL)) {
      throw invalidInput(
        `Plugin does not support updating the following provider network attributes: ${TYPE}, ${PHYSICAL}, segments`,
      );
    }
    const id = given[ID];
    if (given.mtu === undefined && !id) return;
    const own = await batch.session.db.get(segments.all(eq(table.network_id, row.uuid)));
    if (given.mtu !== undefined) fitMtu(batch, row, own);
    if (id) await renumber(batch, row, own, id);
  },
  async beforeDelete(batch, rows) {
    const own = isAmong(
      table.network_id,
      rows.map((row) => row.uuid),
    );
    await batch.remove(
      segmentCollection,
      await batch.session.db.get(rowsOf(batch.session, segmentCollection, own)),
    );
  },
});
