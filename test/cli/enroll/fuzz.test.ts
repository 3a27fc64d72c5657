import { expect, test } from "vitest";
import { stringify } from "yaml";
import { decodeText } from "../../../agent-bridge/config-file.ts";
import { readInventory } from "../../../cli/enroll/inventory.ts";
import { Findings, lineOf } from "../../../cli/enroll/written.ts";
import { fuzz, ODD_TEXTS, spoilJson, spoilText } from "../../support/fuzz.ts";

function read(path, content) {
  const findings = new Findings();
  const { nodes } = readInventory(path, decodeText(Buffer.from(content)), {}, findings);
  const rows = nodes.map(({ body, ports }) => ({ ...body, macs: ports.map((port) => port.body.address) }));
  return { rows, errors: findings.errors, notes: findings.notes };
}

const SECRET = "s3cret";
const PIECES = [..."\"'\\,;|\t\n #:&*!%@-=[]{}é🦀", "0123", "no", "null", "1e3", "~", "name", "- ", ": "];

function randomMachines({ below, many, pick }) {
  const odd = () => many(3, () => pick(PIECES)).join("");
  return Array.from({ length: 1 + below(3) }, (_, at) => ({
    name: `${pick(["web", "1.5", "true", "0x1", "e"])}${at}`,
    driver: pick(["ipmi", "redfish"]),
    address: `192.0.2.${at + 1}`,
    password: pick([`${odd()}${SECRET}${odd()}`, `${odd()}0123`, "1e3", "no"]),
    mac: `52:54:00:0${below(10)}:a${below(10)}:0${at}`,
    cpus: 1 + below(200),
    description: `a${odd()}z`,
  }));
}

const rowOf = ({ name, driver, address, password, mac, cpus, description }) => ({
  name,
  driver,
  description,
  driver_info: { [`${driver}_address`]: address, [`${driver}_password`]: password },
  properties: { cpus },
  macs: [mac],
});

const NAMES = {
  name: ["name", "Hostname", "Node Name"],
  driver: ["driver", "hardware-type"],
  address: ["bmc_address", "BMC IP", "bmcAddress"],
  password: ["password", "BMC Password"],
  mac: ["mac", "MAC Address", "mac1"],
  cpus: ["cpus", "CPUs", "properties.cpus"],
  description: ["description", "Description"],
};

const MAC_SPELLINGS = [
  (mac) => mac,
  (mac) => mac.toUpperCase().replaceAll(":", "-"),
  (mac) => mac.replaceAll(":", ""),
  (mac) => mac.replace(/(..):(..):?/g, "$1$2.").slice(0, -1),
  (mac) => mac.replace(/\b0(?=\w)/g, ""),
];

function flat({ pick, shuffled }, machines) {
  const columns = shuffled(Object.entries(NAMES)).map(([key, names]) => [key, pick(names)]);
  return machines.map((machine) => {
    const spelt = { ...machine, mac: pick(MAC_SPELLINGS)(machine.mac) };
    return Object.fromEntries(columns.map(([key, name]) => [name, spelt[key]]));
  });
}

function randomDocument(random, machines) {
  const nested = machines
    .map(rowOf)
    .map(({ macs, ...row }) => ({ ...row, ports: macs.map((address) => ({ address })) }));
  const nodes = random.pick([flat(random, machines), nested]);
  return random.pick([nodes, { nodes }, Object.fromEntries(nested.map(({ name, ...rest }) => [name, rest]))]);
}

function asTable(random, machines) {
  const { oneIn, pick } = random;
  const [delimiter, records] = [pick([...",;\t|"]), flat(random, machines)];
  const cell = (text) =>
    /["\n]|^\s|\s$/.test(text) || text.includes(delimiter) || oneIn(5)
      ? `"${text.replaceAll('"', '""')}"`
      : text;
  const lines = [Object.keys(records[0]), ...records.map(Object.values)].map((cells) =>
    cells.map(String).map(cell).join(delimiter),
  );
  return pick(["", "", "Rack 7\n\n"]) + lines.join(pick(["\n", "\n", "\n\n"])) + pick(["", "\n"]);
}

const FORMATS = {
  csv: asTable,
  json: (random, machines) =>
    JSON.stringify(randomDocument(random, machines), null, random.pick([0, 2, "\t"])),
  yaml: (random, machines) =>
    stringify(randomDocument(random, machines), {
      collectionStyle: random.pick(["block", "flow"]),
      // The library writes some plain text of several lines in a form that it cannot read.
      defaultStringType: random.pick([
        "QUOTE_SINGLE",
        "QUOTE_DOUBLE",
        ...(/\\n/.test(JSON.stringify(machines)) ? [] : ["PLAIN", "PLAIN"]),
      ]),
      directives: random.oneIn(3),
      indentSeq: random.oneIn(2),
      lineWidth: 0,
    }),
};

function randomFile(random) {
  const [format, machines] = [random.pick(Object.keys(FORMATS)), randomMachines(random)];
  return {
    format,
    machines,
    path: random.pick([`rack.${format}`, "-"]),
    text: FORMATS[format](random, machines),
  };
}

fuzz(
  "each spelling of an inventory gives the same nodes",
  { cases: 200, kinds: Object.keys(FORMATS) },
  (random, note) => {
    const { format, machines, path, text } = note(randomFile(random));
    const ended = text.replaceAll("\n", random.pick(["\n", "\r\n", "\r"]));
    const marked = `\ufeff${ended}`;
    const { rows, errors } = read(path, random.pick([ended, marked, Buffer.from(marked, "utf16le")]));
    expect({ rows, errors }).toEqual({ rows: machines.map(rowOf), errors: [] });
    return format;
  },
);

function expectPlacedErrors(path, text) {
  const { rows, errors, notes } = read(path, text);
  expect(rows.length + errors.length).toBeGreaterThan(0);
  for (const { place, message } of errors) {
    if (!place) expect(message).toMatch(/^has no (nodes|header row)/);
    else expect(lineOf(place) >= 1 && lineOf(place) <= text.split(/\r|\n/).length, message).toBe(true);
  }
  return { kind: errors.length > 0 ? "refused" : "read", errors, notes };
}

const WORDS = [...ODD_TEXTS, ...PIECES, "&a ", "*a", "<<: ", "---\n", "? ", "!!int ", "%YAML", "\n  "];

fuzz(
  "spoilt text gives nodes, or errors that name their place",
  { cases: 400, kinds: ["read", "refused"] },
  (random, note) => {
    const { path, text } = randomFile(random);
    return expectPlacedErrors(...note([path, spoilText(random, text, WORDS)])).kind;
  },
);

const FULL = {
  chassis: [{ description: "rack", nodes: [{ name: "a", driver: "fake-hardware", traits: ["CUSTOM_A"] }] }],
  nodes: [
    {
      driver: "ipmi",
      driver_info: {
        ipmi_address: "192.0.2.1",
        ipmi_port: 623,
        ipmi_password: SECRET,
        ipmi_bridging: "single",
        ipmi_target_channel: 1,
        ipmi_target_address: 2,
      },
      portgroups: [{ name: "bond", ports: [{ address: "52:54:00:00:00:01", pxe_enabled: true }] }],
      ports: [
        { mac: "52:54:00:00:00:02", local_link_connection: { switch_id: "52:54:00:00:00:03", port_id: "1" } },
      ],
    },
    {
      name: "b",
      driver_info: {
        redfish_address: "https://192.0.2.2",
        redfish_system_id: "/1",
        redfish_password: SECRET,
        deploy_kernel: "http://192.0.2.3/k",
      },
      properties: { cpus: 4 },
      network_data: { links: [], networks: [], services: [] },
    },
  ],
};

fuzz(
  "a value of the wrong shape is an error that quotes no password",
  { cases: 300, kinds: ["read", "refused"] },
  (random, note) => {
    const { kind, ...told } = expectPlacedErrors("rack.json", note(JSON.stringify(spoilJson(random, FULL))));
    expect(JSON.stringify(told)).not.toContain(SECRET);
    return kind;
  },
);

test.each([
  ["deep lists", "rack.json", `${"[".repeat(30)}${"]".repeat(30)}`],
  ["very deep lists", "rack.json", "[".repeat(40_000)],
  ["very deep blocks", "rack.yaml", `${"- ".repeat(20_000)}a`],
  ["an alias within itself", "rack.yaml", "- &a [*a]"],
  ["a mapping with the key toString", "rack.yaml", "- {driver: ipmi, ipmi_address: {toString: 1}}"],
  ["a mapping for a port", "rack.yaml", "- {driver: ipmi, ipmi_address: a, ipmi_port: {toString: 1}}"],
  ["many blank lines", "-", `${"\n".repeat(300_000)}x`],
  ["many comments", "-", `${"#\n".repeat(300_000)}x`],
])("%s is refused with its place", (_, path, text) => {
  expect(expectPlacedErrors(path, text).kind).toBe("refused");
});
