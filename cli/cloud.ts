/** Finds the Rackwire to talk to, as OpenStack's clients do: from `OS_*` variables or a `clouds.yaml`. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import * as v from "valibot";
import { parse } from "yaml";
import { readTextFile } from "../agent-bridge/config-file.ts";
import { Client } from "./client.ts";
import { CLOUD_NAME, CLOUDS_FILE, DEFAULT_STATE_DIRECTORY } from "./serve/state.ts";

const text = v.optional(v.string());
const cloudSchema = v.object({ auth: v.object({ endpoint: v.string(), username: text, password: text }) });
type Cloud = v.InferOutput<typeof cloudSchema>;

function fromFile(env: NodeJS.ProcessEnv): Cloud {
  const name = env.OS_CLOUD ?? CLOUD_NAME;
  const usual = [".", DEFAULT_STATE_DIRECTORY, join(homedir(), ".config/openstack"), "/etc/openstack"];
  const paths = env.OS_CLIENT_CONFIG_FILE
    ? [env.OS_CLIENT_CONFIG_FILE]
    : usual.map((folder) => join(folder, CLOUDS_FILE));
  for (const path of paths.filter(existsSync)) {
    const entry = readClouds(path)[name];
    if (entry === undefined) continue;
    const cloud = v.safeParse(cloudSchema, entry);
    if (cloud.success) return cloud.output;
    throw new Error(`${path}: the cloud "${name}" lacks ${v.getDotPath(cloud.issues[0]) ?? "auth"}`);
  }
  throw new Error(
    `no cloud "${name}" in ${paths.join(", ")}. Start Rackwire here, or set OS_ENDPOINT, OS_USERNAME and OS_PASSWORD.`,
  );
}

function readClouds(path: string): Record<string, unknown> {
  const content = readTextFile(path);
  try {
    // Every scalar as text, so that a password like 0123 stays as it is.
    const file = parse(content, { schema: "failsafe", merge: true, logLevel: "error" });
    return v.parse(v.object({ clouds: v.record(v.string(), v.unknown()) }), file).clouds;
  } catch (error) {
    // The parser's own message quotes the line, which may hold a password.
    const line = error instanceof Error && /at line \d+/.exec(error.message)?.[0];
    throw new Error(
      line ? `${path}: not valid YAML ${line}` : `${path}: expected a top-level "clouds:" mapping`,
    );
  }
}

export async function connect(env: NodeJS.ProcessEnv): Promise<Client> {
  const { auth } = env.OS_ENDPOINT
    ? { auth: { endpoint: env.OS_ENDPOINT, username: env.OS_USERNAME, password: env.OS_PASSWORD } }
    : fromFile(env);
  if (!URL.canParse(auth.endpoint)) throw new Error("the cloud's endpoint is not a URL");
  const basic = Buffer.from(`${auth.username}:${auth.password}`).toString("base64");
  return new Client(new URL(auth.endpoint).origin, auth.username ? { Authorization: `Basic ${basic}` } : {});
}
