import type { Importer } from "../../imports/interface.ts";
import { importCluster } from "./cluster.ts";
import { importFilters } from "./filters.ts";
import { importGroups } from "./groups.ts";
import { importInstances } from "./instances.ts";
import { importNetworks } from "./networks.ts";
import { importNodes } from "./nodes.ts";

export const ganetiImporter: Importer = {
  cause: "an import from Ganeti",
  kinds: {
    cluster: importCluster,
    network: importNetworks,
    group: importGroups,
    node: importNodes,
    instance: importInstances,
    filter: importFilters,
  },
};
