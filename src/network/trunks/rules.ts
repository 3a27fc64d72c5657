import { sql } from "drizzle-orm";
import { isJsonObject } from "../../json.ts";
import { isAmong } from "../../resources/page.ts";
import { type Batch, type Collection, defineCollection } from "../conventions/definition.ts";
import { fault, invalidInput } from "../conventions/errors.ts";
import { freshViews } from "../conventions/view.ts";
import { SWITCHED_VIF_TYPES } from "../ports/ovn-support.ts";
import { portCollection } from "../ports/rules.ts";
import { type Port, ports } from "../ports/store.ts";
import { subportTable, type Trunk, trunks } from "./store.ts";
import { readSubports, type Subport } from "./subport-schema.ts";
import { addSubports, claim, isCarriedByOvn, parentInUse, removeSubports } from "./subports.ts";

const portsOf = (subports: Subport[]) => subports.map((subport) => subport.port_id);

const canChangeRole = (parent: Port) => !parent.host_id || SWITCHED_VIF_TYPES.includes(parent.vif_type);

function checkEnabled({ uuid, admin_state_up }: Trunk): void {
  if (!admin_state_up) throw fault(409, "TrunkDisabled", `Trunk ${uuid} is currently disabled.`);
}

function sentSubports(body: unknown): Subport[] {
  const read = readSubports(isJsonObject(body) ? body.sub_ports : null);
  if (typeof read === "string") throw invalidInput(read);
  return read;
}

const parentsOf = ({ session }: Batch, some: Trunk[]) =>
  session.db.get(
    ports.all(
      isAmong(
        ports.table.uuid,
        some.map((trunk) => trunk.port_id),
      ),
    ),
  );

/** These answers have no key around the trunk. */
async function afterSubportChange(batch: Batch, trunk: Trunk, changed: Subport[]) {
  if (changed.length > 0) {
    if (trunk.status === "DOWN" && (await parentsOf(batch, [trunk])).every(isCarriedByOvn)) {
      await batch.update(trunkCollection, trunk, { status: "ACTIVE" });
    }
    batch.touch(trunkCollection, [trunk.uuid]);
  }
  return async () => (await freshViews(batch.session, trunkCollection, [trunk]))[0];
}

export const trunkCollection: Collection<Trunk> = defineCollection({
  resource: trunks,
  member: "trunk",
  plural: "trunks",
  notFound: (id) => fault(404, "TrunkNotFound", `Trunk ${id} could not be found.`),
  quota: "trunk",
  lenientMarker: true,
  firstRevision: 1,

  derived: () => ({
    sub_ports: sql`select json_group_array(json_object('port_id', port_id, 'segmentation_type', segmentation_type,
      'segmentation_id', segmentation_id)) from ${subportTable} where trunk_id = ${trunks.table.uuid}`,
  }),
  async beforeCreate(batch, items) {
    const rows = items.map(({ row }) => row);
    const parentIds = rows.map((row) => row.port_id);
    const subportIds = rows.flatMap((row) => portsOf(row.sub_ports));
    // Found first, so that nobody learns about the trunks of a port that they cannot see.
    const found = await batch.reference(portCollection, [...parentIds, ...subportIds]);
    await claim(batch, parentIds, subportIds);
    for (const row of rows) {
      const parent = found.get(row.port_id);
      if (!parent || !canChangeRole(parent)) throw parentInUse(row.port_id);
      row.status = isCarriedByOvn(parent) ? "ACTIVE" : "DOWN";
    }
    batch.unchanged(portCollection, [...found.values()]);
  },
  afterCreate: (batch, items) =>
    addSubports(
      batch,
      items.map(({ row }) => ({ trunk: row, held: [], added: row.sub_ports })),
    ),
  async beforeDelete(batch, rows) {
    rows.forEach(checkEnabled);
    const busy = (await parentsOf(batch, rows)).find((parent) => !canChangeRole(parent));
    const trunk = rows.find((row) => row.port_id === busy?.uuid);
    if (trunk) throw fault(409, "TrunkInUse", `Trunk ${trunk.uuid} is currently in use.`);
    removeSubports(
      batch,
      rows.flatMap((row) => row.sub_ports),
    );
  },
  actions: {
    get_subports: { method: "GET", plan: async (_, { sub_ports }) => ({ sub_ports }) },
    add_subports: {
      async plan(batch, trunk, body) {
        const added = sentSubports(body);
        await batch.reference(portCollection, portsOf(added));
        if (added.length > 0) await claim(batch, [], portsOf(added));
        await addSubports(batch, [{ trunk, held: trunk.sub_ports, added }]);
        checkEnabled(trunk);
        return afterSubportChange(batch, trunk, added);
      },
    },
    remove_subports: {
      plan(batch, trunk, body) {
        checkEnabled(trunk);
        const removed = sentSubports(body);
        const held = new Set(portsOf(trunk.sub_ports));
        const missing = portsOf(removed).find((port) => !held.has(port));
        if (missing)
          throw fault(
            404,
            "SubPortNotFound",
            `SubPort ${missing} on trunk ${trunk.uuid} could not be found.`,
          );
        removeSubports(batch, removed);
        return afterSubportChange(batch, trunk, removed);
      },
    },
  },
});
