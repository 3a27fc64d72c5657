import type { Importer } from "../../imports/interface.ts";
import { chassisKind, ruleKind, runbookKind, templateKind } from "./catalogue.ts";
import { allocationKind, connectorKind, portgroupKind, portKind, targetKind } from "./node-parts.ts";
import { nodeKind } from "./nodes.ts";
import { biosPlanner, firmwarePlanner, historyPlanner, inventoryPlanner } from "./records.ts";
import { rowPlanner } from "./rows.ts";
import { switchPortPlanner } from "./switch-ports.ts";

export const ironicImporter: Importer = {
  cause: "an import from Ironic",
  kinds: {
    chassis: rowPlanner(chassisKind),
    deploy_template: rowPlanner(templateKind),
    runbook: rowPlanner(runbookKind),
    inspection_rule: rowPlanner(ruleKind),
    node: rowPlanner(nodeKind),
    portgroup: rowPlanner(portgroupKind),
    port: rowPlanner(portKind),
    volume_connector: rowPlanner(connectorKind),
    volume_target: rowPlanner(targetKind),
    allocation: rowPlanner(allocationKind),
    switch_port: switchPortPlanner,
    history: historyPlanner,
    bios: biosPlanner,
    firmware: firmwarePlanner,
    inventory: inventoryPlanner,
  },
};
