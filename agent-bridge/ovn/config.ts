/** The `[ovn]` table of the bridge's config. */

import { X509Certificate } from "node:crypto";
import { resolve } from "node:path";
import { createSecureContext } from "node:tls";
import * as v from "valibot";
import { ConfigError, readTextFile } from "../config-file.ts";
import { text } from "../config-schema.ts";
import { parseRemotes, REMOTE_FORMS, type TlsFiles } from "./ovsdb/remote.ts";

const TLS_KEYS = ["key_file", "certificate_file", "ca_file"] as const;
const SECONDS = "must be a number of seconds from 1 to 86400";

const remotes = v.pipe(
  text,
  v.check((list) => parseRemotes(list) !== undefined, `must be ${REMOTE_FORMS}`),
);
const seconds = v.pipe(v.number(SECONDS), v.minValue(1, SECONDS), v.maxValue(86_400, SECONDS));

export const ovnConfig = v.strictObject({
  northbound: remotes,
  southbound: remotes,
  key_file: v.optional(text),
  certificate_file: v.optional(text),
  ca_file: v.optional(text),
  report_only: v.optional(v.boolean("must be true or false, without quotes"), false),
  heartbeat_seconds: v.optional(seconds, 30),
});

export type OvnConfig = v.InferOutput<typeof ovnConfig>;
type NameOf = (key: (typeof TLS_KEYS)[number]) => string;

const inConfig: NameOf = (key) => `ovn.${key}`;

/** Makes its paths absolute and checks its TLS files. `nameOf` is what the operator calls a key. */
export function resolveOvnConfig(config: OvnConfig, baseDirectory: string, nameOf = inConfig): OvnConfig {
  const absolute = (list: string) =>
    (parseRemotes(list) ?? [])
      .map((remote) => ("path" in remote ? `unix:${resolve(baseDirectory, remote.path)}` : remote.text))
      .join(",");
  const resolved = {
    ...config,
    northbound: absolute(config.northbound),
    southbound: absolute(config.southbound),
  };
  for (const key of TLS_KEYS) if (config[key]) resolved[key] = resolve(baseDirectory, config[key]);
  readTlsFiles(resolved, nameOf);
  return resolved;
}

export function readTlsFiles(config: OvnConfig, nameOf = inConfig): TlsFiles | undefined {
  const all = parseRemotes(`${config.northbound},${config.southbound}`) ?? [];
  if (!all.some((remote) => "tls" in remote && remote.tls)) {
    const unused = TLS_KEYS.find((key) => config[key] !== undefined);
    if (unused)
      throw new ConfigError(`${nameOf(unused)}: counts only with an ssl: remote; remove it, or use one`);
    return undefined;
  }
  const read = (key: (typeof TLS_KEYS)[number], what: string, check: (pem: string) => unknown) => {
    const path = config[key];
    if (!path) throw new ConfigError(`${nameOf(key)}: is missing; an ssl: remote needs ${what}`);
    try {
      const pem = readTextFile(path);
      check(pem);
      return pem;
    } catch (error) {
      const problem = error instanceof ConfigError ? error.message : `must hold ${what}, in PEM form`;
      throw new ConfigError(`${nameOf(key)}: ${problem}`);
    }
  };
  const ca = read("ca_file", "the certificate of OVN's CA", (pem) => new X509Certificate(pem));
  const cert = read("certificate_file", "the bridge's certificate", (pem) => new X509Certificate(pem));
  const key = read("key_file", "that certificate's key, with no passphrase", (pem) =>
    createSecureContext({ key: pem, cert }),
  );
  return { key, cert, ca };
}
