/** One node, from a row or from a mapping. Both take the same names. */
import { isTrait } from "../../src/baremetal/conventions/traits-schema.ts";
import type { JsonObject } from "../../src/json.ts";
import { columnOf, DRIVER_KEYS, isSecret, type NodeDocument } from "./columns.ts";
import { checkDriver, machineOf, protocolOf } from "./driver.ts";
import { jsonOf, nodeFields, squeezed, wholeNumber } from "./fields.ts";
import { readNic, readPortgroup, readPorts } from "./ports.ts";
import { derivedUuid, type WantedNode, type WantedPort } from "./wanted.ts";
import { describePlace, type Findings, isEmpty, type Mapping, type Place, type Written } from "./written.ts";

/** Bifrost's names. */
const PROPERTY_NAMES = new Map([
  ["ram", "memory_mb"],
  ["disk_size", "local_gb"],
]);
const SIZES = ["cpus", "memory_mb", "local_gb"];
/** Older Bifrost inventories sort `driver_info` under these. */
const DRIVER_SECTIONS = ["power", "management", "deploy", "console"];

function driverValue(key: string, value: Written): unknown {
  if (value.kind !== "text") return jsonOf(value);
  if (isSecret(key)) return value.text;
  const text = value.text.trim();
  if (/^(true|false)$/i.test(text) && !/user|credential/.test(key)) return text.toLowerCase() === "true";
  return /^ipmi_(port|cipher_suite)$/.test(key) && /^\d{1,5}$/.test(text) ? Number(text) : text;
}

function readTraits(value: Written, findings: Findings): string[] {
  return (value.kind === "text" ? [value] : findings.items(value)).flatMap((item) => {
    const names =
      findings
        .text(item)
        ?.toUpperCase()
        .match(/[^\s,;|]+/g) ?? [];
    if (!names.every(isTrait))
      findings.error(
        item.place,
        "expected standard traits, or CUSTOM_ and then letters, digits and underscores",
      );
    return names;
  });
}

const MOST_TRAITS = 50;

export interface Defaults {
  driver?: string | undefined;
  /** The key that Bifrost's inventory lists the node under. */
  name?: Written;
}

export function readNode({ place, entries }: Mapping, defaults: Defaults, findings: Findings): WantedNode {
  const body: JsonObject = {};
  const documents: Partial<Record<NodeDocument, Map<string, unknown>>> = {};
  const places = new Map<string, Place>();
  const placeOf = (field = "") => places.get(field) ?? place;
  const node: WantedNode = { body, placeOf, traits: [], ports: [], portgroups: [] };
  const taken = new Set<string>();

  /** False if there is nothing to store. An empty cell is still the place to report its lack. */
  function claim(field: string, value: Written): boolean {
    if (taken.has(field)) {
      if (!isEmpty(value)) findings.error(value.place, `is also given at ${describePlace(placeOf(field))}`);
      return false;
    }
    places.set(field, value.place);
    if (!isEmpty(value)) taken.add(field);
    return !isEmpty(value);
  }

  /** A spread of very many would overflow the stack. */
  function addPorts(ports: WantedPort[]): void {
    for (const port of ports) node.ports.push(port);
  }

  function setField(key: string, value: Written): void {
    if (claim(key, value)) body[key] = nodeFields[key]?.(value, findings);
  }

  function setKey(to: NodeDocument, written: string, value: Written): void {
    let key = written;
    if (to === "properties")
      key = PROPERTY_NAMES.get(key) ?? SIZES.find((each) => each === key.toLowerCase()) ?? key;
    if (to === "driver_info") key = DRIVER_KEYS.find((each) => squeezed(each) === squeezed(written)) ?? key;
    if (to === "driver_info" && DRIVER_SECTIONS.includes(key) && value.kind === "mapping") {
      for (const [inner, item] of value.entries) setKey(to, inner, item);
      return;
    }
    if (!claim(`${to}.${key}`, value)) return;
    documents[to] ??= new Map();
    if (to === "driver_info") documents[to].set(key, driverValue(key, value));
    else if (to === "properties" && SIZES.includes(key)) documents[to].set(key, wholeNumber(value, findings));
    else documents[to].set(key, value.kind === "text" && "row" in place ? value.text.trim() : jsonOf(value));
  }

  const bmc: [string, Written][] = [];
  const nics = new Map<number, [string, Written][]>();
  for (const [name, value] of entries) {
    const column = columnOf(name);
    if (!column)
      findings.error(value.place, "is not known; rename it (see docs/enrolling.md), or move it under extra");
    else if (column.to === "field") setField(column.key, value);
    else if (column.to === "bmc") bmc.push([column.key, value]);
    else if (column.to === "nic") {
      if (!isEmpty(value)) nics.set(column.number, [...(nics.get(column.number) ?? []), [column.key, value]]);
    } else if (column.to === "bifrost") {
      if (!isEmpty(value)) findings.note(`${column.key} is kept in extra. Rackwire does not act on it.`);
      setKey("extra", column.key, value);
    } else if (column.key !== undefined) setKey(column.to, column.key, value);
    else if (isEmpty(value)) continue;
    else if (column.to === "traits") node.traits = [...new Set(readTraits(value, findings))];
    else if (column.to === "ports")
      addPorts(
        value.kind === "text"
          ? readNic([["address", value]], findings)
          : readPorts(findings.items(value), findings),
      );
    else if (column.to === "portgroups") {
      for (const [group, ports] of findings.items(value).map((item) => readPortgroup(item, findings))) {
        node.portgroups.push(group);
        addPorts(ports);
      }
    } else for (const [key, item] of findings.entries(value)) setKey(column.to, key, item);
  }
  for (const [, cells] of [...nics].sort(([one], [other]) => one - other)) addPorts(readNic(cells, findings));
  if (node.traits.length > MOST_TRAITS) findings.error(place, `has more than ${MOST_TRAITS} traits`);

  if (defaults.name && !taken.has("name")) setField("name", defaults.name);
  const implied = ["ipmi", "redfish"].filter((protocol) => taken.has(`driver_info.${protocol}_address`));
  const driver = defaults.driver ?? (implied.length === 1 ? implied[0] : undefined);
  if (driver && !taken.has("driver")) body.driver = driver;
  for (const [key, value] of bmc) setKey("driver_info", `${protocolOf(body.driver)}_${key}`, value);
  for (const [to, values] of Object.entries(documents)) body[to] = Object.fromEntries(values);
  checkDriver(node, findings);

  if (!taken.has("name") && !taken.has("uuid")) {
    const mark = node.ports[0]?.body.address ?? machineOf(body);
    if (mark) body.uuid = derivedUuid("node", mark);
    else findings.error(placeOf("name"), "needs a name, a UUID, a MAC or a BMC address to be known by");
  }
  return node;
}
