import { and, eq, type SQL, sql } from "drizzle-orm";
import { type Batch, defineCollection } from "../conventions/definition.ts";
import { badRequest, fault } from "../conventions/errors.ts";
import { grantToEveryone, revoke } from "../conventions/sharing.ts";
import { EXTERNAL, rbacPolicies } from "../rbac/store.ts";
import { type Network, networks } from "./store.ts";

/** The name of the Network object in which all who take a VLAN or a VNI take turns. */
export const SEGMENTATION_LOCK = "segmentation";

const { table } = networks;

function keepOneDefault(batch: Batch, rows: Network[]): void {
  const [first, second] = rows.filter((row) => row.external && row.is_default);
  if (!first) return;
  const error = () =>
    fault(409, "DefaultExternalNetworkExists", "A default external network already exists.");
  if (second) throw error();
  batch.refuseIf(
    sql`exists (select 1 from ${table} where external and is_default and uuid != ${first.uuid})`,
    error,
  );
}

/** Selections of the projects that need the network to be external. */
export const gatewayUsers = ({ session }: Batch, id: string): SQL[] =>
  session.registry.shapeOf(networkCollection).hooks.flatMap((hooks) => hooks.usedBy?.(id, EXTERNAL) ?? []);

async function stopBeingExternal(batch: Batch, { uuid }: Network): Promise<void> {
  for (const users of gatewayUsers(batch, uuid)) {
    batch.refuseIf(sql`exists (${users})`, () =>
      fault(
        409,
        "ExternalNetworkInUse",
        `External network ${uuid} cannot be updated to be made non-external, since it has existing gateway ports.`,
      ),
    );
  }
  await revoke(batch, and(eq(rbacPolicies.table.object_id, uuid), eq(rbacPolicies.table.action, EXTERNAL)));
}

export const networkCollection = defineCollection({
  resource: networks,
  member: "network",
  plural: "networks",
  notFound: (id) => fault(404, "NetworkNotFound", `Network ${id} could not be found.`),
  quota: "network",
  rbacType: "network",
  firstRevision: 1,
  lock: (network, operation) => (operation === "create" ? SEGMENTATION_LOCK : network.uuid),

  beforeCreate(batch, items) {
    for (const { row } of items) {
      row.status = "ACTIVE";
      row.is_default &&= row.external;
      if (row.vlan_transparent && row.qinq) {
        throw badRequest(
          "network",
          "Attributes 'vlan_transparent' and 'qinq' can not be set to True for the same network",
        );
      }
    }
    keepOneDefault(
      batch,
      items.map(({ row }) => row),
    );
  },
  afterCreate(batch, items) {
    const external = items.map(({ row }) => row).filter((row) => row.external);
    grantToEveryone(batch, "network", external, EXTERNAL);
  },
  async beforeUpdate(batch, { before, row }) {
    row.is_default &&= row.external;
    if (!before.is_default) keepOneDefault(batch, [row]);
    if (row.external && !before.external) grantToEveryone(batch, "network", [row], EXTERNAL);
    if (before.external && !row.external) await stopBeingExternal(batch, row);
  },
  show({ method }, items) {
    if (method === "POST") return;
    for (const { row, view } of items) if (!row.external) delete view.is_default;
  },
});
