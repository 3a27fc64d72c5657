import { isAmong } from "../../resources/page.ts";
import { type Batch, defineCollection } from "../conventions/definition.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import { networkCollection, SEGMENTATION_LOCK } from "../networks/rules.ts";
import { networks } from "../networks/store.ts";
import { allocate } from "./allocation.ts";
import { mendOpenings, poolOf, type Segment, segments } from "./store.ts";
import { mostMtu, mtuTooBig } from "./types.ts";

/** Places segments that a user adds to existing networks, whose MTU they must carry. */
async function join(batch: Batch, rows: Segment[]): Promise<void> {
  const { db, settings } = batch.session;
  const ids = rows.map((row) => row.network_id);
  const parents = await db.get(networks.all(isAmong(networks.table.uuid, ids)));
  const owners = new Map(parents.map((network) => [network.uuid, network.project_id]));
  for (const row of rows) {
    if (!row.network_type) throw invalidInput("network_type required");
    row.physical_network ||= null;
    row.description ??= "";
    row.revision = 1;
  }
  await allocate(
    batch,
    rows.map((row) => ({ placement: row, project: owners.get(row.network_id) ?? "" })),
  );
  for (const network of parents) {
    const most = mostMtu(
      settings,
      rows.filter((row) => row.network_id === network.uuid),
    );
    if (network.mtu > most) throw mtuTooBig(most);
  }
  batch.unchanged(networkCollection, parents);
  batch.touch(networkCollection, ids);
}

export const segmentCollection = defineCollection({
  resource: segments,
  member: "segment",
  plural: "segments",
  lenientMarker: true,
  notFound: (id) => fault(404, "SegmentNotFound", `Segment ${id} could not be found.`),
  related: { network: { collection: networkCollection, field: "network_id", judgedUnseen: true } },
  lock: (_, operation) => operation === "create" && SEGMENTATION_LOCK,

  async beforeCreate(batch, items) {
    // Those of a new network come with their pool: they are placed already.
    const joining = items.map(({ row }) => row).filter((row) => !row.pool);
    if (joining.length > 0) await join(batch, joining);
    for (const row of joining) row.pool = poolOf(row);
  },
  afterCreate: (batch, items) => batch.write(...mendOpenings(items.map(({ row }) => row))),
  afterUpdate(batch, { before, row }) {
    if (row.segmentation_id !== before.segmentation_id) batch.write(...mendOpenings([before, row]));
  },
  afterDelete(batch, rows) {
    batch.write(...mendOpenings(rows));
    batch.touch(
      networkCollection,
      rows.map((row) => row.network_id),
    );
  },
});
