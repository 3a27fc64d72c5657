/** The implementations that stand in for those of Ironic's that Rackwire lacks. */
import { invalid } from "../../errors.ts";
import type { Dropped } from "../../imports/interface.ts";
import { defaultInterfaces, hardwareTypes, INTERFACE_NAMES } from "../drivers/hardware-types.ts";
import type { Node } from "../nodes/store.ts";

/** Each does the same job in another way. */
const SUCCESSORS = new Map([
  ["boot pxe", "ipxe"],
  ["boot http-ipxe", "ipxe"],
  ["deploy iscsi", "direct"],
  ["deploy autodetect", "direct"],
  ["inspect inspector", "agent"],
]);

/** A node can do without an optional interface, such as its console, but not without its power or its network. */
export function chooseInterfaces(node: Node, dropped: Dropped[]): void {
  const type = hardwareTypes.get(node.driver);
  if (!type)
    throw invalid(`Rackwire has no driver ${node.driver}. It has: ${[...hardwareTypes.keys()].join(", ")}.`);
  for (const name of INTERFACE_NAMES) {
    const field = `${name}_interface` as const;
    const given = node[field];
    if (given === null || type[name].includes(given)) continue;
    const lack = `Rackwire's ${node.driver} has no ${name} interface ${given}.`;
    const other = [SUCCESSORS.get(`${name} ${given}`), `no-${name}`].find(
      (each) => each && type[name].includes(each),
    );
    if (!other) throw invalid(`${lack} In the source, change it to one of: ${type[name].join(", ")}.`);
    dropped.push({ field, reason: `${lack} The node has ${other} instead.` });
    node[field] = other;
  }
  Object.assign(node, defaultInterfaces(node));
  if (node.console_interface === "no-console") node.console_enabled = false;
}
