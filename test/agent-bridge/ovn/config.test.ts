import { expect, test } from "vitest";
import { parseConfig } from "../../../agent-bridge/config.ts";
import { readOvnFlags } from "../../../cli/serve/ovn.ts";

const BASE =
  'url = "https://rackwire.example.com"\ntoken = "t"\nstate_dir = "s"\n[ovn]\nsouthbound = "unix:sb.sock"\n';
const parse = (lines) => parseConfig(BASE + lines, "/srv").ovn;

test("fills in defaults, and resolves a socket's path from the file", () => {
  expect(parse('northbound = "tcp:[::1]:6641, tcp:ovn-2.example:6641"')).toEqual({
    northbound: "tcp:[::1]:6641,tcp:ovn-2.example:6641",
    southbound: "unix:/srv/sb.sock",
    report_only: false,
    heartbeat_seconds: 30,
  });
});

test.each([
  ["", "ovn.northbound: is missing"],
  ...["10.0.0.1:6641", "tcp:10.0.0.1", "tcp:h:70000", "ptcp:6641", "unix:", "unix:a,"].map((remote) => [
    `northbound = "${remote}"`,
    "ovn.northbound: must be unix:PATH",
  ]),
  ['northbound = "ssl:h:1"', "ovn.ca_file: is missing; an ssl: remote needs"],
  ['northbound = "ssl:h:1"\nca_file = "none.pem"', "ovn.ca_file: cannot be read"],
  [`northbound = "ssl:h:1"\nca_file = ${JSON.stringify(import.meta.filename)}`, "ovn.ca_file: must hold"],
  ['northbound = "tcp:h:1"\nkey_file = "k"', "ovn.key_file: counts only with an ssl: remote"],
  ['northbound = "tcp:h:1"\nreport_only = "true"', "ovn.report_only: must be true or false"],
  ['northbound = "tcp:h:1"\nheartbeat_seconds = 0', "ovn.heartbeat_seconds: must be a number"],
  [
    'northbound = "tcp:h:1"\nreportonly = true',
    "ovn.reportonly: is not a setting; remove it, or use one of northbound",
  ],
])("refuses %j", (lines, message) => {
  expect(() => parse(lines)).toThrow(message);
});

test.each([
  [{ ovnNb: "unix:a" }, "both --ovn-nb and --ovn-sb"],
  [{ ovnReportOnly: true }, "both --ovn-nb and --ovn-sb"],
  [{ ovnNb: "unix:a", ovnSb: "unix:b", bridge: false }, "--no-bridge leaves no bridge"],
  [{ ovnNb: "ssl:h:1", ovnSb: "unix:b" }, "--ovn-ca: is missing"],
])("`rackwire serve` refuses the flags %j", (flags, message) => {
  expect(() => readOvnFlags({ bridge: true, ...flags })).toThrow(message);
});
