import { flag, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { networks } from "../networks/store.ts";
import { routers } from "../routers/store.ts";

export const topologies = new Resource({
  table: "auto_allocated_topologies",
  key: "project_id",
  fields: {
    project_id: text({ unique: true }),
    network_id: text({ index: true, references: () => networks.table.uuid }),
    router_id: optionalText({ index: "sparse", references: () => routers.table.uuid }),
    /** False while it is being built or taken down, and so after a crash in either. */
    is_whole: flag(false),
  },
});

export type Topology = RowOf<typeof topologies>;
