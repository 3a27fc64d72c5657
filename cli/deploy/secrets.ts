/** The secrets that a Worker lacks. One that it has is never sent again, and a new one is on disk first. */
import { existsSync } from "node:fs";
import { openState } from "../serve/state.ts";
import { secretsFile } from "./folder.ts";

export const KEYS = "RACKWIRE_SECRET_KEYS";
export const PASSWORD = "RACKWIRE_ADMIN_PASSWORD";
export type SecretName = typeof KEYS | typeof PASSWORD;

const KEY = /^[A-Za-z0-9+/]{43}=$/;
const HOW = "`openssl rand -base64 32` makes a key";

/** Refuses whatever would end with data under a key that nobody has. */
export function checkSecrets(lacking: SecretName[], folder: string, env: NodeJS.ProcessEnv, isUsed: boolean) {
  if (lacking.includes(KEYS) && env[KEYS]?.split(",").some((key) => !KEY.test(key.trim())))
    throw new Error(`${KEYS} must list base64 keys of 32 bytes, separated by commas (${HOW}).`);
  const toMake = existsSync(secretsFile(folder)) ? [] : lacking.filter((name) => !env[name]);
  if (toMake.includes(KEYS) && isUsed)
    throw new Error(
      `The database was set up before, but no Worker has its key, and a new key could not read its secrets. Give the old one in ${KEYS}, or its folder as --state. If it is lost, give a new one (${HOW}).`,
    );
  return toMake;
}

/** `keptIn` is set if some are not the caller's own. */
export async function gatherSecrets(lacking: SecretName[], folder: string, env: NodeJS.ProcessEnv) {
  const needsFile = lacking.some((name) => !env[name]);
  const state = needsFile ? await openState(folder, env[PASSWORD]) : undefined;
  // The file must not hold a made-up key beside a deployment that uses another.
  if (state?.fresh && env[KEYS]) await state.keep({ keys: env[KEYS].split(",").map((key) => key.trim()) });
  const kept = { [KEYS]: state?.secrets.keys.join(","), [PASSWORD]: state?.secrets.adminPassword };
  const values = Object.fromEntries(lacking.map((name) => [name, env[name] || kept[name] || ""]));
  return { values, keptIn: needsFile ? secretsFile(folder) : null };
}
