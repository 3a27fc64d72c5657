/** Finds a cloud's settings as OpenStack's clients do: in a `clouds.yaml`, or in `OS_*` variables. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import * as v from "valibot";
import { parse, YAMLError } from "yaml";
import { NOT_UTF8 } from "../agent-bridge/config-file.ts";
import { readOperatorFile } from "./operator-file.ts";
import { CLOUD_NAME, CLOUDS_FILE, DEFAULT_STATE_DIRECTORY } from "./serve/state.ts";
import { shallowYaml } from "./yaml-depth.ts";
import { causeOf, QUOTE_IT } from "./yaml-fault.ts";

/** A setting by its name in `clouds.yaml`. Undefined if it is missing or empty. */
export type Setting = (name: string) => string | undefined;

export interface CloudSettings {
  get: Setting;
  /** Throws, and says where to set it, if it is missing. */
  need(name: string): string;
}

const mapping = v.record(v.string(), v.unknown());
const cloudsFile = v.object({ clouds: mapping });

function readClouds(path: string): Record<string, unknown> {
  const content = readOperatorFile(path, shallowYaml);
  try {
    // Every scalar as text, so that a password like 0123 stays as it is.
    return v.parse(cloudsFile, parse(content, { schema: "failsafe", merge: true, logLevel: "error" })).clouds;
  } catch (error) {
    if (error instanceof YAMLError)
      throw new Error(
        `${path}: not valid YAML at line ${error.linePos?.[0].line}; ${causeOf(error, content) ?? QUOTE_IT}`,
      );
    // An alias with no anchor, which a password that starts with * is taken for.
    if (error instanceof ReferenceError) throw new Error(`${path}: not valid YAML; ${QUOTE_IT}`);
    throw new Error(`${path}: expected a top-level "clouds:" mapping`);
  }
}

/** A cloud's own settings and those under `auth`, as one list. Dashes in a name count as underscores. */
function flatten(cloud: unknown): [string, string][] {
  if (!v.is(mapping, cloud)) return [];
  return [...Object.entries(cloud), ...Object.entries(v.is(mapping, cloud.auth) ? cloud.auth : {})].flatMap(
    ([name, value]) => (typeof value === "string" && value ? [[name.replaceAll("-", "_"), value]] : []),
  );
}

/** A file may leave these to the environment. */
const PERSONAL = ["username", "password"];

const variable = (name: string) => `OS_${name.toUpperCase()}`;

function settings(get: Setting, lacking: (name: string) => string): CloudSettings {
  const need = (name: string) => {
    const value = get(name);
    if (value === undefined) throw new Error(lacking(name));
    return value;
  };
  return { get, need };
}

function fromFile(env: NodeJS.ProcessEnv): CloudSettings {
  const cloud = env.OS_CLOUD || CLOUD_NAME;
  const usual = [".", DEFAULT_STATE_DIRECTORY, join(homedir(), ".config/openstack"), "/etc/openstack"];
  const paths = env.OS_CLIENT_CONFIG_FILE
    ? [env.OS_CLIENT_CONFIG_FILE]
    : usual.map((folder) => join(folder, CLOUDS_FILE));
  for (const path of paths.filter(existsSync)) {
    const entry = readClouds(path)[cloud];
    if (entry === undefined) continue;
    const securePath = env.OS_CLIENT_SECURE_FILE || join(dirname(path), "secure.yaml");
    const secure = existsSync(securePath) ? readClouds(securePath)[cloud] : undefined;
    const values = new Map([...flatten(entry), ...flatten(secure)]);
    return settings(
      (name) => {
        if (values.get(name)?.includes("\uFFFD")) throw new Error(`${path}: ${name} ${NOT_UTF8}`);
        return values.get(name) ?? ((PERSONAL.includes(name) && env[variable(name)]) || undefined);
      },
      (name) =>
        `${path}: the cloud "${cloud}" lacks ${name}${PERSONAL.includes(name) ? `. Set ${variable(name)}.` : ""}`,
    );
  }
  throw new Error(
    `no cloud "${cloud}" in ${paths.join(", ")}. Start Rackwire here, or set OS_AUTH_URL, OS_USERNAME, OS_PASSWORD and OS_SYSTEM_SCOPE.`,
  );
}

export function findCloud(env: NodeJS.ProcessEnv): CloudSettings {
  if (env.OS_CLOUD || !(env.OS_AUTH_URL || env.OS_ENDPOINT)) return fromFile(env);
  return settings(
    (name) => env[variable(name)] || undefined,
    (name) => `${variable(name)} is not set`,
  );
}
