/** A node's ports and port groups, from nested lists or from a row's columns. */
import { linkFields, portFields, portgroupFields, type Readers, readFields, squeezed } from "./fields.ts";
import { splitMacs } from "./macs.ts";
import type { Wanted, WantedPort } from "./wanted.ts";
import { type Findings, isEmpty, type Place, type Written } from "./written.ts";

type Entries = [string, Written][];

export function readObject(readers: Readers, place: Place, entries: Entries, findings: Findings): Wanted {
  return {
    body: readFields(readers, entries, findings),
    placeOf: (field = "") => entries.find(([key]) => squeezed(key) === squeezed(field))?.[1].place ?? place,
  };
}

/** Takes the list under `key` out of an object's entries. */
export function nested(key: string, value: Written, findings: Findings): [Written[], Entries] {
  const entries = findings.entries(value);
  const lists = entries.filter(([name, list]) => squeezed(name) === key && !isEmpty(list));
  return [
    lists.flatMap(([, list]) => findings.items(list)),
    entries.filter(([name]) => squeezed(name) !== key),
  ];
}

function readPort(place: Place, entries: Entries, findings: Findings): WantedPort {
  const port = readObject(portFields, place, entries, findings);
  if (!("address" in port.body)) findings.error(place, "this port has no MAC address");
  return port;
}

export function readPorts(items: Written[], findings: Findings): WantedPort[] {
  return items.map((item) => {
    const entries: Entries = item.kind === "text" ? [["address", item]] : findings.entries(item);
    // Bifrost's word.
    const renamed = entries.map(([key, value]): Entries[0] => [
      squeezed(key) === "mac" ? "address" : key,
      value,
    ]);
    return readPort(item.place, renamed, findings);
  });
}

/** From the cells of one number, such as `mac2` and `switch_port2`. */
export function readNic(cells: Entries, findings: Findings): WantedPort[] {
  const link = cells.filter(([key]) => key in linkFields);
  const rest = cells.filter(([key]) => !(key in linkFields) && key !== "address");
  const cell = cells.find(([key]) => key === "address")?.[1];
  const macs =
    cell?.kind === "text"
      ? splitMacs(cell.text).map((text) => ({ ...cell, text }))
      : cell
        ? findings.items(cell)
        : [];
  if (macs.length === 0) findings.error(cells[0]?.[1].place, "needs a MAC address to go with it");
  const linkPlace = link[0]?.[1].place;
  if (linkPlace && macs.length > 1)
    findings.error(linkPlace, "fits one port only; give each MAC address a column: mac1, mac2");
  else if (linkPlace)
    rest.push(["local_link_connection", { kind: "mapping", place: linkPlace, entries: link }]);
  return macs.map((mac) => readPort(mac.place, [["address", mac], ...rest], findings));
}

export function readPortgroup(value: Written, findings: Findings): [Wanted, WantedPort[]] {
  const [items, entries] = nested("ports", value, findings);
  const group = readObject(portgroupFields, value.place, entries, findings);
  const ports = readPorts(items, findings).map((port) => ({ ...port, group }));
  const network = group.body.physical_network ?? ports[0]?.body.physical_network;
  for (const { body, placeOf } of ports) {
    if (group.body.physical_network) body.physical_network ??= network;
    if (body.physical_network !== network)
      findings.error(
        placeOf("physical_network"),
        "a port group and its ports must have one physical network",
      );
    if (body.pxe_enabled && group.body.standalone_ports_supported === false)
      findings.error(placeOf("pxe_enabled"), "cannot be set, since standalone_ports_supported is false");
  }
  return [group, ports];
}
