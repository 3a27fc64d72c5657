/** What each kind of object may be given, so that a file is checked before anything is sent. */
import * as v from "valibot";
import {
  boolean,
  fromText,
  isLogicalName,
  logicalName,
  string,
  toUuid,
  uuid,
} from "../../src/baremetal/conventions/scalars.ts";
import { INTERFACE_NAMES } from "../../src/baremetal/drivers/hardware-types.ts";
import { networkData } from "../../src/baremetal/nodes/network-data-schema.ts";
import type { JsonObject } from "../../src/json.ts";
import { parseExact } from "../exact-json.ts";
import { macProblem, readMac } from "./macs.ts";
import type { Findings, Written } from "./written.ts";

/** Undefined after an error. */
export type Reader = (value: Written, findings: Findings) => unknown;
export type Readers = Record<string, Reader>;

function checked(schema: v.GenericSchema, input: unknown, { place }: Written, findings: Findings) {
  // valibot's own messages quote the value.
  const message = (issue: v.BaseIssue<unknown>) => `expected ${issue.expected ?? `a valid ${issue.type}`}`;
  const parsed = v.safeParse(schema, input, { message, abortEarly: true });
  if (parsed.success) return parsed.output;
  const [issue] = parsed.issues;
  return findings.error(place, [v.getDotPath(issue), issue.message].filter(Boolean).join(": "));
}

const scalar =
  (schema: v.GenericSchema): Reader =>
  (value, findings) => {
    const text = findings.text(value);
    return text === undefined ? undefined : checked(schema, text, value, findings);
  };

/** Only what JSON would call a number or a flag is one: `0123`, `no` and `12:34` stay text. */
export function jsonOf(value: Written): unknown {
  if (value.kind === "list") return value.items.map(jsonOf);
  if (value.kind === "mapping")
    return Object.fromEntries(value.entries.map(([key, item]) => [key, jsonOf(item)]));
  if (!value.bare) return value.text;
  if (value.text === "") return null;
  if (/^(true|false)$/i.test(value.text)) return value.text.toLowerCase() === "true";
  return /^-?(0|[1-9]\d*)(\.\d+)?$/.test(value.text) ? parseExact(value.text) : value.text;
}

const document: Reader = (value, findings) =>
  value.kind === "mapping" ? jsonOf(value) : findings.error(value.place, "expected keys with values");

const text = (most: number) => scalar(string(most));
const word = scalar(v.pipe(string(255), v.toLowerCase()));
const flag = scalar(boolean);
const id = scalar(uuid);

const mac: Reader = (value, findings) => {
  const written = findings.text(value);
  return written === undefined
    ? undefined
    : (readMac(written) ?? findings.error(value.place, macProblem(written)));
};

export const wholeNumber = scalar(
  fromText(
    (written) =>
      /^\d{1,9}(\s\d{3}){0,2}([.,]00?)?$/.test(written)
        ? Number.parseInt(written.replace(/\s/g, ""), 10)
        : undefined,
    "a whole number, with no unit, exponent, comma or point",
  ),
);

const RESERVED_NAME = /^(detail|validate|states|maintenance|management|vendor_passthru|\.\.?)$/;

export const nodeFields: Readers = {
  uuid: id,
  name: scalar(
    v.pipe(
      v.string(),
      v.check(
        (name) => isLogicalName(name) && !toUuid(name),
        'expected letters, digits and "-._~", not a UUID',
      ),
      v.check((name) => !RESERVED_NAME.test(name), "the API reserves this word; choose another name"),
    ),
  ),
  description: text(4096),
  driver: word,
  resource_class: text(80),
  owner: text(255),
  lessee: text(255),
  shard: text(255),
  conductor_group: word,
  chassis_uuid: id,
  parent_node: text(255),
  instance_uuid: id,
  instance_name: text(255),
  automated_clean: flag,
  maintenance: flag,
  retired: flag,
  retired_reason: text(4096),
  console_enabled: flag,
  disable_power_off: flag,
  network_data: (value, findings) => checked(networkData, jsonOf(value), value, findings),
  ...Object.fromEntries(INTERFACE_NAMES.map((name) => [`${name}_interface`, word])),
};

/** A node's fields that are filled key by key. */
export const NODE_DOCUMENTS = ["driver_info", "properties", "extra", "instance_info"] as const;

export const linkFields: Readers = {
  switch_id: scalar(
    fromText(
      (written) => readMac(written) ?? (/^[0-9a-f]{16}$/i.test(written) ? written.toLowerCase() : undefined),
      "a MAC address or an OpenFlow datapath id",
    ),
  ),
  port_id: text(255),
  switch_info: text(255),
  hostname: text(255),
  network_type: scalar(v.picklist(["managed", "unmanaged"])),
};

const localLink: Reader = (value, findings) => {
  const before = findings.errors.length;
  const link = readFields(linkFields, findings.entries(value), findings);
  const complete = link.network_type === "unmanaged" || (link.port_id && (link.switch_id ?? link.hostname));
  if (complete || Object.keys(link).length === 0 || findings.errors.length > before) return link;
  return findings.error(value.place, "a switch connection needs both port_id and switch_id");
};

export const portFields: Readers = {
  uuid: id,
  address: mac,
  name: text(255),
  description: text(255),
  vendor: text(32),
  category: text(80),
  extra: document,
  pxe_enabled: flag,
  local_link_connection: localLink,
  physical_network: text(64),
  is_smartnic: flag,
  available_for_dynamic_portgroup: flag,
  node_uuid: id,
  portgroup_uuid: id,
};

export const portgroupFields: Readers = {
  uuid: id,
  name: scalar(logicalName),
  address: mac,
  extra: document,
  standalone_ports_supported: flag,
  mode: text(255),
  properties: document,
  physical_network: text(64),
  category: text(80),
  node_uuid: id,
};

export const chassisFields: Readers = { uuid: id, description: text(255), extra: document };

/** `BMC Address`, `bmc-address` and `bmcAddress` are one name. */
export const squeezed = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

export function readFields(readers: Readers, entries: [string, Written][], findings: Findings): JsonObject {
  const values: JsonObject = {};
  for (const [key, value] of entries) {
    const [name, read] = Object.entries(readers).find(([each]) => squeezed(each) === squeezed(key)) ?? [];
    if (!name || !read) findings.error(value.place, `is not known; use ${Object.keys(readers).join(", ")}`);
    else if (name in values) findings.error(value.place, "is given twice");
    else if (value.kind !== "text" || value.text.trim() !== "") values[name] = read(value, findings);
  }
  return values;
}
