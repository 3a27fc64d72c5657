import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { loadConfig, parseConfig, printableConfig } from "../../agent-bridge/config.ts";
import { scratchDirectory } from "./core-fixtures.ts";

const TOKEN = 'token = "s3cret"\n';
const URL_LINE = 'url = "https://rackwire.example.com/"\n';
const BASE = `${URL_LINE}${TOKEN}state_dir = "state"\n`;

function load(content, files = {}) {
  const directory = scratchDirectory();
  for (const [name, data] of Object.entries({ ...files, "bridge.toml": content })) {
    writeFileSync(join(directory, name), data);
  }
  return loadConfig(join(directory, "bridge.toml"));
}

test("fills in defaults that allow nothing, and resolves paths from the file", () => {
  expect(parseConfig(BASE, "/srv/rackwire")).toEqual({
    url: "https://rackwire.example.com",
    token: "s3cret",
    state_dir: "/srv/rackwire/state",
    hardware_types: ["redfish", "ipmi"],
    allow: { bmc_networks: [], machine_networks: [], image_sources: [], ca_directories: [] },
  });
});

test.each([
  ["a byte-order mark", (text) => `\uFEFF${text}`],
  ["CRLF", (text) => text.replaceAll("\n", "\r\n")],
  ["UTF-16LE", (text) => Buffer.from(`\uFEFF${text}`, "utf16le")],
  ["UTF-16BE", (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
  ["UTF-16 without a mark", (text) => Buffer.from(text, "utf16le")],
])("reads a config and a token file saved with %s", (_name, save) => {
  const config = load(save(`${URL_LINE}token_file = "token"\nstate_dir = "/état"\n`), {
    token: save("s3cret\n"),
  });
  expect(config).toMatchObject({ token: "s3cret", state_dir: "/état" });
});

test.each([
  ["an unknown key", `${BASE}tokn = "s3cret"`, /tokn: is not a setting.*token_file/],
  ["a key in the wrong table", `${URL_LINE}[allow]\n${TOKEN}`, /allow.token: belongs at the top/],
  ["an allow key outside its table", `${BASE}bmc_networks = []`, /belongs under \[allow\]/],
  ["a missing key", URL_LINE + TOKEN, /state_dir: is missing/],
  ["no token", BASE.replace(TOKEN, ""), /token: is missing.*rackwire bridge create/],
  ["two tokens", `${BASE}token_file = "t"`, /both set/],
  ["a token given as its file", BASE.replace("token", "token_file"), /token_file: cannot be read/],
  ["an unquoted token", `${URL_LINE}token = s3cret\n`, /line 2, column \d+/],
  ["a token in a list", BASE.replace('"s3cret"', '["s3cret"]'), /token: must be text/],
  ["a token with a space", BASE.replace("s3cret", "Bearer s3cret"), /token: must hold the token alone/],
  ["plain HTTP off loopback", BASE.replace("https", "http"), /url: must start with https/],
  ["credentials in the URL", BASE.replace("//", "//a:s3cret@"), /url: must be a scheme and a host/],
  ["a short address", `${BASE}[allow]\nbmc_networks = ["10.1/16"]`, /allow.bmc_networks\[0\]: must be/],
  ["an octal address", `${BASE}[allow]\nbmc_networks = ["010.0.0.0/8"]`, /bmc_networks\[0\]/],
  ["host bits", `${BASE}[allow]\nmachine_networks = ["10.0.0.7/8"]`, /no host bits/],
  ["text for a list", `${BASE}[allow]\nbmc_networks = "10.0.0.0/8"`, /must be a list/],
  ["a bare path as a source", `${BASE}[allow]\nimage_sources = ["/srv"]`, /file:\/\/\/srv/],
  ["an unknown hardware type", `${BASE}hardware_types = ["ilo"]`, /one of redfish, ipmi/],
  ["a CA that is no certificate", `${BASE}ca_file = "bridge.toml"`, /ca_file: .*PEM/],
  ["a bad netboot key", `${BASE}[netboot]\nlisten = "here"`, /netboot.listen: must be/],
])("names the file and the fix for %s, without the token", async (_name, content, expected) => {
  const { message } = await (async () => load(content))().catch((error) => error);
  expect(message).toMatch(/^\S+bridge\.toml: /);
  expect(message).toMatch(expected);
  expect(message).not.toContain("s3cret");
});

test("prints a config without its secrets", () => {
  const netboot = `[netboot]
listen = "127.0.0.1:0"
kernel = "https://me:s3cret@images.example.com/kernel"
ramdisk = "https://images.example.com/ramdisk?signature=s3cret"
kernel_arguments = "console=ttyS0 rootpwd=s3cret"`;
  const printed = printableConfig(load(BASE + netboot));
  expect(printed).toContain('kernel = "https://images.example.com/kernel"');
  expect(printed).toContain("console=ttyS0");
  expect(printed).not.toContain("s3cret");
});
