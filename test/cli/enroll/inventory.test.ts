import { describe, expect, test } from "vitest";
import { decodeText } from "../../../agent-bridge/config-file.ts";
import {
  chassisFields,
  NODE_DOCUMENTS,
  nodeFields,
  portFields,
  portgroupFields,
} from "../../../cli/enroll/fields.ts";
import { readInventory } from "../../../cli/enroll/inventory.ts";
import { describePlace, Findings } from "../../../cli/enroll/written.ts";
import { writeExact } from "../../../cli/exact-json.ts";
import { chassis } from "../../../src/baremetal/chassis/store.ts";
import { nodes } from "../../../src/baremetal/nodes/store.ts";
import { portgroups } from "../../../src/baremetal/portgroups/store.ts";
import { ports } from "../../../src/baremetal/ports/store.ts";

function read(content, path = "-", defaults = {}) {
  const findings = new Findings();
  const inventory = readInventory(path, decodeText(Buffer.from(content)), defaults, findings);
  return {
    ...inventory,
    shown: inventory.nodes.map((node) => ({
      ...node.body,
      macs: node.ports.map((port) => port.body.address),
    })),
    errors: findings.errors.map(
      ({ place, message }) => `${place ? describePlace(place) : "file"}: ${message}`,
    ),
    notes: findings.notes,
  };
}

const CSV = `name,driver,bmc_address,bmc_password,mac,cpus
a,ipmi,10.0.0.1,0123,52:54:00:0a:00:01,4
b,redfish,10.0.0.2,no,52:54:00:0a:00:02,8
`;
const RACK = [
  {
    name: "a",
    driver: "ipmi",
    driver_info: { ipmi_address: "10.0.0.1", ipmi_password: "0123" },
    properties: { cpus: 4 },
    macs: ["52:54:00:0a:00:01"],
  },
  {
    name: "b",
    driver: "redfish",
    driver_info: { redfish_address: "10.0.0.2", redfish_password: "no" },
    properties: { cpus: 8 },
    macs: ["52:54:00:0a:00:02"],
  },
];
const BIFROST = `a:
  driver: ipmi
  driver_info:
    power: { ipmi_address: 10.0.0.1, ipmi_password: 0123 }
  nics:
    - mac: 52:54:00:0a:00:01
  properties: { cpus: "4" }
b:
  driver_info:
    redfish_address: 10.0.0.2
    redfish_password: no
  nics: [{ mac: 52:54:00:0a:00:02 }]
  properties: { cpus: 8 }
`;
const created = RACK.map(({ macs, ...node }) => ({ ...node, ports: [{ address: macs[0] }] }));

test.each(
  Object.entries({
    "plain CSV": CSV,
    semicolons: CSV.replaceAll(",", ";"),
    tabs: CSV.replaceAll(",", "\t"),
    "spaces after commas": CSV.replaceAll(",", ", "),
    "a BOM and CRLF": `\uFEFF${CSV.replaceAll("\n", "\r\n")}`,
    "UTF-16": Buffer.from(`\uFEFF${CSV}`, "utf16le"),
    "big-endian UTF-16": Buffer.from(`\uFEFF${CSV}`, "utf16le").swap16(),
    "a title": `sep=,\nRack 7, "row 2\nOwner,Ann,,,,\n\n${CSV}`,
    "empty rows": CSV.replaceAll("\n", "\n\n,,,,,\n"),
    "a repeated header": CSV.replace("\nb", `\n${CSV.split("\n")[0]}\nb`),
    "a comment": `${CSV}# c is away\n`,
    "other headers": CSV.replace(/.*/, " Host Name ,DRIVER,BMC IP,Password,MAC-Address,CPUs"),
    "text formulas": CSV.replace("0123", '"=""0123"""'),
    "Bifrost's YAML": BIFROST,
    "a create file": JSON.stringify({ nodes: created }, null, "\t"),
    "a JSON list": JSON.stringify(created),
    "two YAML documents": created.map((node) => `---\n${JSON.stringify(node)}\n`).join(""),
  }),
)("the same rack is read from %s", (_, content) => {
  const { shown, errors } = read(content);
  expect(errors).toEqual([]);
  expect(shown).toEqual(RACK);
});

test.each([
  "52-54-00-0A-00-01",
  "5254.000a.0001",
  "5254000A0001",
  "52:54:0:a:0:1",
  "52 54 00 0a 00 01",
  "525400-0a0001",
])("%s is a MAC address", (mac) => expect(read(CSV.replace("52:54:00:0a:00:01", mac)).shown).toEqual(RACK));

test.each(["0123", "no", "true", "1e3", "0x1F", "1.10", "12:34", "2024-01-01", "12345678901234567890"])(
  "the YAML password %s stays text",
  (password) =>
    expect(read(BIFROST.replace("0123", password)).shown[0].driver_info.ipmi_password).toBe(password),
);

test("Bifrost's old CSV is read by position", () => {
  const { shown, errors } = read(
    "52:54:00:0a:00:01,user,password,10.0.0.1,1,8192,512,,,,h0,10.1.0.2,0,1,,,agent_ipmitool\n",
  );
  expect(errors).toEqual([]);
  expect(shown).toEqual([
    {
      name: "h0",
      driver: "ipmi",
      driver_info: {
        ipmi_address: "10.0.0.1",
        ipmi_username: "user",
        ipmi_password: "password",
        ipmi_bridging: "single",
        ipmi_target_channel: "0",
        ipmi_target_address: "1",
      },
      properties: { cpus: 1, memory_mb: 8192, local_gb: 512, cpu_arch: "x86_64" },
      extra: { ipv4_address: "10.1.0.2" },
      macs: ["52:54:00:0a:00:01"],
    },
  ]);
});

test("numbered columns describe one port each", () => {
  const csv = "name,mac1,mac2,switch_id2,switch_port2\na,5254000a0001,5254000a0002,0011.2233.4455,Eth1/2";
  expect(read(csv, "-", { driver: "fake-hardware" }).nodes[0].ports.map(({ body }) => body)).toEqual([
    { address: "52:54:00:0a:00:01" },
    {
      address: "52:54:00:0a:00:02",
      local_link_connection: { switch_id: "00:11:22:33:44:55", port_id: "Eth1/2" },
    },
  ]);
});

test("YAML's merges are followed, and numbers in extra are kept as written", () => {
  const { shown } = read(
    "- &a { name: a, driver: ipmi, extra: { v: 1.10, tag: 007 } }\n- { <<: *a, name: b }",
  );
  expect(writeExact(shown[1])).toBe('{"name":"b","driver":"ipmi","extra":{"v":1.10,"tag":"007"},"macs":[]}');
});

describe("an error names its place, and never a password", () => {
  const csv = CSV.replace("0123", "hunter2");
  const yaml = (password) => BIFROST.replace("password: no", `password: ${password}`);
  test.each([
    [csv.replace("cpus", "colour"), /^row 1, column F \(colour\): is not a known column/],
    [csv.replace("cpus", "Password"), /^row 1, column F .* same as column D/],
    [`Rack\n\n${csv.replace("\nb", "\n\na")}`, /^row 6, column A \(name\): repeats the name at row 4/],
    [csv.replace(":02", ":01"), /^row 3, column E \(mac\): repeats the address at row 2/],
    [csv.replace("52:54:00:0a:00:02", "5.254E+11"), /^row 3, column E .* spreadsheet/],
    [csv.replace("hunter2", "1.23457E+11"), /^row 2, column D .* spreadsheet/],
    [csv.replace("hunter2", "******"), /^row 2, column D .* mask/],
    [csv.replace("hunter2", "a,hunter2"), /^row 2, column G: .* needs quotes/],
    [csv.replace("hunter2", '"hunter2'), /^row 2, column D: a quote/],
    [Buffer.from(csv.replace("hunter2", "hunter2ä"), "latin1"), /^row 2, column D .* UTF-8/],
    [csv.replace("ipmi", "ilo"), /^row 2, column B \(driver\): is not a known driver/],
    [csv.replace("10.0.0.1", ""), /^row 2, column C .* missing/],
    [csv.replace("10.0.0.2", "https://root:hunter2@bmc"), /^row 3, column C .* no credentials/],
    [csv.replace(",8", ",1.024"), /^row 3, column F .* whole number/],
    [csv.replace(/.*\n/, ""), /^file: has no header/],
    ["", /^file: has no nodes/],
    ["PK\x03\x04\0\0", /^line 1: .* not a text file/],
    ["a,user,hunter2\n", /^file: has no header/],
    [`${csv}Total,,,,,12`, /^row 4: looks like a total/],
    [`${csv}Rack-2,ipmi`, /^row 4, column C .* missing/],
    ...["#hunter2", "&hunter2", "*hunter2"].map((password) => [
      yaml(password),
      /^line 11, b.driver_info.redfish_password: .* quotes/,
    ]),
    ...["!hunter2", "@hunter2", "a: hunter2"].map((password) => [yaml(password), /^line 11: not valid YAML/]),
    [BIFROST.replace("0123", "a,hunter2"), /^line 4, a.driver_info.power: expected key: value/],
    [BIFROST.replace("redfish_password", "redfish_pasword"), /^line 11, .* not a key that the driver reads/],
    [`${BIFROST}  colour: red\n`, /^line 14, b.colour: is not known/],
    [`${BIFROST}  properties: {}\n`, /^line 14, b.properties: is given twice/],
  ])("case %#", (content, expected) => {
    const { errors } = read(content);
    expect(errors).toEqual([expect.stringMatching(expected)]);
    expect(errors[0]).not.toContain("hunter2");
  });
});

test.each([
  ["nodes", nodes, [...Object.keys(nodeFields), ...NODE_DOCUMENTS]],
  ["ports", ports, Object.keys(portFields)],
  ["port groups", portgroups, Object.keys(portgroupFields)],
  ["chassis", chassis, Object.keys(chassisFields)],
])("a file takes every field that the API takes for new %s", (_, resource, known) => {
  const creatable = resource.entries.filter(([, field]) => field.input && field.only !== "update");
  expect(known.toSorted()).toEqual(creatable.map(([name]) => name).sort());
});
