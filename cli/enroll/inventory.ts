/** Reads an inventory of any format, and checks it against itself. */
import { extname } from "node:path";
import { readDocuments } from "./document.ts";
import { machineOf } from "./driver.ts";
import { chassisFields, squeezed } from "./fields.ts";
import { type Defaults, readNode } from "./node.ts";
import { nested, readObject } from "./ports.ts";
import { findLayout, readTable } from "./table.ts";
import { derivedUuid, type Inventory, labelOf, type Wanted, type WantedNode } from "./wanted.ts";
import { describePlace, type Findings, isEmpty, type Written } from "./written.ts";

function readRoots(path: string, content: string, findings: Findings): Written[] {
  // Old Windows tools end a file with Ctrl-Z.
  const text = content.replace(/\r\n?/g, "\n").replace(/^\uFEFF+|\cZ$/g, "");
  if (text.includes("\0")) {
    const line = text.slice(0, text.indexOf("\0")).split("\n").length;
    findings.error({ line }, 'holds a zero byte, so this is not a text file; save a workbook as "CSV UTF-8"');
    return [];
  }
  const extension = extname(path).toLowerCase();
  const looksLikeDocument = /^(\s*#.*\n)*\s*([[{]|---|- |[\w."'-]+:[ \t]*\n)/.test(text);
  const isTable = /^\.[ct]sv$/.test(extension) || !(/^\.(json|ya?ml)$/.test(extension) || looksLikeDocument);
  const layout = isTable ? findLayout(text) : undefined;
  if (layout) return [{ kind: "list", place: { row: 1 }, items: readTable(text, layout, findings) }];
  if (!isTable || looksLikeDocument || /^[\w-]+: /m.test(text) || text.trim() === "")
    return readDocuments(text, extension === ".json" ? "JSON" : "YAML", findings);
  findings.error(undefined, "has no header row. Start it with one such as name,driver,bmc_address,mac");
  return [];
}

function collect(root: Written, inventory: Inventory, defaults: Defaults, findings: Findings): void {
  const nodesOf = (items: Written[], more: Defaults = {}): WantedNode[] =>
    items.flatMap((item) => {
      if (item.kind === "mapping") return readNode(item, { ...defaults, ...more }, findings);
      return findings.error(item.place, "expected a node: keys with values") ?? [];
    });

  function addChassis(value: Written): void {
    const [items, entries] = nested("nodes", value, findings);
    const chassis = readObject(chassisFields, value.place, entries, findings);
    const nodes = nodesOf(items);
    const mark = nodes[0] ? labelOf(nodes[0]) : inventory.chassis.filter(isSame(chassis)).length;
    for (const node of nodes) {
      if (node.body.chassis_uuid && node.body.chassis_uuid !== chassis.body.uuid)
        findings.error(node.placeOf("chassis_uuid"), "is not the chassis that the node is listed under");
      inventory.nodes.push({ ...node, chassis });
    }
    chassis.body.uuid ??= derivedUuid("chassis", chassis.body.description, mark);
    inventory.chassis.push(chassis);
  }

  if (isEmpty(root)) return;
  if (root.kind !== "mapping") {
    for (const node of nodesOf(findings.items(root))) inventory.nodes.push(node);
    return;
  }
  if (root.entries.some(([key, value]) => squeezed(key) === "driver" && value.kind === "text")) {
    inventory.nodes.push(...nodesOf([root]));
    return;
  }
  for (const [key, value] of root.entries) {
    const section = value.kind === "mapping" ? undefined : squeezed(key);
    const items = () => (isEmpty(value) ? [] : findings.items(value));
    if (section === "chassis") items().forEach(addChassis);
    else if (section === "nodes") for (const node of nodesOf(items())) inventory.nodes.push(node);
    else if (section !== undefined)
      findings.error(value.place, "is not known; expected nodes, chassis, or a node's name with its keys");
    else inventory.nodes.push(...nodesOf([value], { name: { kind: "text", place: value.place, text: key } }));
  }
}

const isSame = (one: Wanted) => (other: Wanted) => one.body.description === other.body.description;

function checkUnique(objects: Wanted[], fields: string[], findings: Findings): void {
  for (const field of fields) {
    const seen = new Map<unknown, Wanted>();
    for (const each of objects.filter(({ body }) => body[field] !== undefined)) {
      const first = seen.get(each.body[field]);
      if (first)
        findings.error(each.placeOf(field), `repeats the ${field} at ${describePlace(first.placeOf(field))}`);
      else seen.set(each.body[field], each);
    }
  }
}

function checkTogether({ chassis, nodes }: Inventory, findings: Findings): void {
  checkUnique(chassis, ["uuid"], findings);
  checkUnique(nodes, ["name", "uuid", "instance_uuid"], findings);
  for (const kind of ["ports", "portgroups"] as const)
    checkUnique(
      nodes.flatMap((node): Wanted[] => node[kind]),
      ["address", "name", "uuid"],
      findings,
    );
  const machines = new Map<string, WantedNode>();
  for (const node of nodes) {
    for (const { body, placeOf } of [...node.ports, ...node.portgroups])
      if (body.node_uuid && body.node_uuid !== node.body.uuid)
        findings.error(placeOf("node_uuid"), "is not the node that it is listed under");
    for (const { body, placeOf, group } of node.ports)
      if (
        body.portgroup_uuid &&
        !(group ? [group] : node.portgroups).some((each) => each.body.uuid === body.portgroup_uuid)
      )
        findings.error(placeOf("portgroup_uuid"), "is not the UUID of its port group in this file");
    const machine = machineOf(node.body);
    const first = machine && machines.get(machine);
    if (first)
      findings.note(
        `The nodes at ${describePlace(first.placeOf())} and ${describePlace(node.placeOf())} have the same BMC.`,
      );
    else if (machine) machines.set(machine, node);
  }
}

/** The extension of `path` tells the format, if it is a usual one. */
export function readInventory(path: string, text: string, defaults: Defaults, findings: Findings): Inventory {
  const inventory: Inventory = { chassis: [], nodes: [] };
  for (const root of readRoots(path, text, findings)) collect(root, inventory, defaults, findings);
  checkTogether(inventory, findings);
  if (inventory.nodes.length + inventory.chassis.length + findings.errors.length === 0)
    findings.error(undefined, "has no nodes");
  return inventory;
}
