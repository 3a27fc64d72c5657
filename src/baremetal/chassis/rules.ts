import { eq } from "drizzle-orm";
import { invalid } from "../../errors.ts";
import * as s from "../../openapi/shapes.ts";
import { type Collection, type OwnOf, unowned } from "../conventions/collection.ts";
import { links as linkList } from "../conventions/description.ts";
import { links } from "../conventions/view.ts";
import { nodes } from "../nodes/store.ts";
import { type Chassis, chassis } from "./store.ts";

const names = {
  resource: chassis,
  path: "chassis",
  noun: "Chassis",
  subject: "chassis",
  policy: "baremetal:chassis",
};

export const inChassis = ({ uuid }: Chassis) => eq(nodes.table.chassis_uuid, uuid);

export const chassisCollection: Collection<OwnOf<typeof chassis>> = {
  ...names,
  custody: unowned(names),
  detailRoute: true,

  shows: () => ({ nodes: s.list(linkList) }),
  view(call, { uuid }, shown) {
    // Upstream nests these in a second list.
    if ("nodes" in shown) shown.nodes = [links(call.base, `chassis/${uuid}/nodes`)];
  },

  /** If a node joins meanwhile, its foreign key fails the batch. */
  async remove({ call, row }) {
    if (await call.db.get(nodes.one(inChassis(row)))) {
      throw invalid(`Cannot complete the requested action because chassis ${row.uuid} contains nodes.`);
    }
  },
};
