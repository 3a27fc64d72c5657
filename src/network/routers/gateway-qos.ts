import { sql } from "drizzle-orm";
import { isJsonObject } from "../../json.ts";
import { extend } from "../conventions/definition.ts";
import { dropQosPolicies, setQosPolicies } from "../qos/binding.ts";
import { qosPolicyOf } from "../qos/store.ts";
import { routerCollection } from "./rules.ts";
import { routerPorts, routers } from "./store.ts";

const { uuid } = routers.table;

export const gatewayQos = extend(routerCollection, {
  derived: () => ({
    qos_policy_id: qosPolicyOf(uuid),
    network_qos_policy_id: qosPolicyOf(
      sql`(select network_id from ${routerPorts} where router_id = ${uuid} and gateway = 0)`,
    ),
  }),
  afterCreate: (batch, items) =>
    setQosPolicies(
      batch,
      "router",
      items.map(({ row }) => row).filter((row) => row.qos_policy_id !== null),
    ),
  async afterUpdate(batch, { before, row }) {
    if (row.qos_policy_id !== before.qos_policy_id) await setQosPolicies(batch, "router", [row]);
  },
  beforeDelete: (batch, rows) =>
    dropQosPolicies(
      batch,
      rows.map((row) => row.uuid),
    ),
  show(_, items) {
    for (const { row, view } of items) {
      // As upstream, the key is there only while some policy applies to the gateway.
      if (!isJsonObject(view.external_gateway_info) || !(row.qos_policy_id || row.network_qos_policy_id))
        continue;
      view.external_gateway_info.qos_policy_id = row.qos_policy_id;
    }
  },
});
