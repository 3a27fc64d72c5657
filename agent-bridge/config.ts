/** The bridge's TOML file. Errors name the key or line and the fix, and never quote the token. */

import { X509Certificate } from "node:crypto";
import { dirname, resolve } from "node:path";
import { stringify } from "smol-toml";
import * as v from "valibot";
import { parseImageSource } from "./allow-list.ts";
import { ConfigError, NOT_UTF8, parseToml, readTextFile } from "./config-file.ts";
import { network, text } from "./config-schema.ts";
import { credential, credentialsConfig, readPassword } from "./credentials/config.ts";
import { hostConfig } from "./hypervisor/config.ts";
import { metricsConfig } from "./metrics/config.ts";
import { netbootConfig } from "./netboot/config.ts";
import { isLoopback } from "./networks.ts";
import { ovnConfig, resolveOvnConfig } from "./ovn/config.ts";
import { printableUrl } from "./printable-url.ts";
import { switchesConfig } from "./switches/config.ts";

const HARDWARE_TYPES = ["redfish", "ipmi", "fake-hardware"] as const;
const GET_A_TOKEN = "get one from `rackwire bridge create NAME`";

const listOf = <Item extends v.GenericSchema<string>>(item: Item) =>
  v.array(item, 'must be a list, as in ["first", "second"]');

const imageSource = v.pipe(
  text,
  v.check(
    (value) => parseImageSource(value) !== undefined,
    'must be a network ("10.0.0.0/24") or a URL prefix with no credentials, query or wildcard ' +
      '("https://images.example.com/os/", "file:///srv/images/")',
  ),
);

const controlPlaneUrl = v.pipe(
  text,
  v.check(
    (value) => /^https?:\/\/[^/?#@]+\/?$/i.test(value) && URL.canParse(value),
    'must be a scheme and a host with no path, as in "https://rackwire.example.com"',
  ),
  v.transform((value) => new URL(value)),
  v.check(
    (url) => url.protocol === "https:" || isLoopback(url.hostname),
    "must start with https://, since plain HTTP would expose the token and BMC passwords",
  ),
  v.transform((url) => url.origin),
);

const allow = v.strictObject({
  bmc_networks: v.optional(listOf(network), []),
  machine_networks: v.optional(listOf(network), []),
  image_sources: v.optional(listOf(imageSource), []),
  ca_directories: v.optional(listOf(text), []),
});

const file = v.strictObject({
  url: controlPlaneUrl,
  token: v.optional(text),
  token_file: v.optional(text),
  ca_file: v.optional(text),
  state_dir: text,
  hardware_types: v.optional(
    listOf(v.picklist(HARDWARE_TYPES, `must be one of ${HARDWARE_TYPES.join(", ")}`)),
    ["redfish", "ipmi"],
  ),
  allow: v.optional(allow, {}),
  netboot: v.optional(netbootConfig),
  credentials: v.optional(credentialsConfig),
  ovn: v.optional(ovnConfig),
  switches: v.optional(switchesConfig),
  hypervisor: v.optional(hostConfig),
  metrics: v.optional(metricsConfig),
});

/** The file's own keys, with defaults filled in, paths made absolute and `token_file` read into `token`. */
export type BridgeConfig = v.InferOutput<typeof file> & { token: string };

export function loadConfig(path: string): BridgeConfig {
  return within(path, () => parseConfig(readTextFile(path), dirname(resolve(path))));
}

/** Relative paths start at `baseDirectory`. */
export function parseConfig(text: string, baseDirectory: string): BridgeConfig {
  const settings = parseToml(text.replace(/^\uFEFF/, ""));
  refuseMisread(settings, []);
  const parsed = v.safeParse(file, settings, {
    abortPipeEarly: true,
    // valibot's own messages quote the value.
    message: (issue) => `must be ${issue.expected?.replace("Object", "a table") ?? `a valid ${issue.type}`}`,
  });
  if (!parsed.success) throw new ConfigError(parsed.issues.map(describe).join("\n"));
  const absolute = (path: string) => resolve(baseDirectory, path);
  const config = parsed.output;
  config.state_dir = absolute(config.state_dir);
  config.allow.ca_directories = config.allow.ca_directories.map(absolute);
  if (config.token_file) config.token_file = absolute(config.token_file);
  if (config.ca_file) {
    const path = absolute(config.ca_file);
    within(`ca_file: ${path}`, () => checkCertificate(readTextFile(path)));
    config.ca_file = path;
  }
  if (config.ovn) config.ovn = resolveOvnConfig(config.ovn, baseDirectory);
  for (const [name, held] of Object.entries(config.credentials ?? {})) {
    held.password_file = absolute(held.password_file);
    within(`credentials.${name}.password_file`, () => readPassword(held.password_file));
  }
  return { ...config, token: readToken(config) };
}

/** The config as TOML, without the token, URLs' credentials and queries, or kernel arguments' secrets. */
export function printableConfig(config: BridgeConfig): string {
  return stringify({ ...config, token: config.token_file ? undefined : "***" })
    .replace(/\bhttps?:\/\/[^\s"]*[@?][^\s"]*/gi, (url) =>
      URL.canParse(url) ? printableUrl(new URL(url)) : "***",
    )
    .replace(/((?:pass|pwd|secret|token|key)[\w.-]*=)(\\".*?\\"|[^\s"]+)/gi, "$1***");
}

function refuseMisread(value: unknown, keys: string[]): void {
  if (typeof value === "string" && value.includes("\uFFFD"))
    throw new ConfigError(`${keys.join(".")}: ${NOT_UTF8}`);
  if (typeof value === "object" && value !== null)
    for (const [key, item] of Object.entries(value)) refuseMisread(item, [...keys, key]);
}

function describe(issue: v.BaseIssue<unknown>): string {
  const keys = issue.path?.map(({ key }) => key) ?? [];
  const name = keys.map((key) => (typeof key === "number" ? `[${key}]` : `.${key}`)).join("");
  return `${name.slice(1)}: ${issue.path?.at(-1)?.origin === "key" ? keyProblem(issue, keys) : issue.message}`;
}

function keyProblem(issue: v.BaseIssue<unknown>, keys: unknown[]): string {
  if (issue.expected !== "never") return "is missing; add it (see docs/bridge.md)";
  const key = String(keys.at(-1));
  if (keys[0] === "credentials")
    return `is not a setting; remove it, or use one of ${Object.keys(credential.entries).join(", ")}`;
  if (key in file.entries) return "belongs at the top of the file, above the first [table]";
  if (key in ovnConfig.entries) return "belongs under [ovn]";
  if (key in allow.entries) return "belongs under [allow]";
  const table = {
    "": file,
    ovn: ovnConfig,
    switches: switchesConfig,
    hypervisor: hostConfig,
    metrics: metricsConfig,
    allow,
  }[keys.slice(0, -1).join(".")];
  const known = table ? `use one of ${Object.keys(table.entries).join(", ")}` : "see docs/network-boot.md";
  return `is not a setting; remove it, or ${known}`;
}

function readToken({ token, token_file }: v.InferOutput<typeof file>): string {
  if (token && token_file) throw new ConfigError("token and token_file are both set; remove one");
  // The path is left out: a token pasted here by mistake would be printed as part of it.
  if (token_file) return within("token_file", () => checkToken(readTextFile(token_file)));
  if (token) return within("token", () => checkToken(token));
  throw new ConfigError(`token: is missing; ${GET_A_TOKEN}, and set token or token_file`);
}

function checkToken(text: string): string {
  const token = text.trim();
  if (/^[!-~]+$/.test(token)) return token;
  throw new ConfigError(`must hold the token alone, one word of ASCII; ${GET_A_TOKEN}`);
}

function checkCertificate(pem: string): void {
  try {
    new X509Certificate(pem);
  } catch {
    throw new ConfigError("must hold a certificate in PEM form (-----BEGIN CERTIFICATE-----)");
  }
}

/** Puts `place` before each line of a ConfigError. */
function within<Result>(place: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    throw new ConfigError(error.message.replace(/^/gm, () => `${place}: `));
  }
}
