/** The state directory, and who can read the secrets. Nothing is made or changed. */
import { accessSync, constants, existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { BridgeConfig } from "../config.ts";
import { errorCode } from "../error-text.ts";
import { type Finding, findings } from "./finding.ts";

export function checkStateDirectory({ state_dir }: BridgeConfig, isRunning: boolean): Finding {
  const { ok, fail } = findings("state_dir");
  const mend = "Run this as the bridge's user. Give that user the directory, or set state_dir to another.";
  let nearest = state_dir;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  if (!statSync(nearest).isDirectory())
    return fail(`${nearest} is not a directory.`, "Set state_dir to one.");
  try {
    accessSync(nearest, constants.W_OK | constants.X_OK);
  } catch (error) {
    return fail(`This user cannot write in ${nearest} (${errorCode(error)}).`, mend);
  }
  if (nearest !== state_dir) return ok(`${state_dir} will be made at the first start.`);
  return ok(`${state_dir} is writable, and ${isRunning ? "a" : "no"} bridge is running in it.`);
}

export function checkSecrets(config: BridgeConfig, configPath: string): Finding[] {
  const { ok, warn } = findings("secrets");
  const passwords = Object.values(config.credentials ?? {}).map((held) => held.password_file);
  const files = [config.token_file ?? configPath, ...passwords, config.ovn?.key_file ?? []].flat();
  const open = files.filter((path) => statSync(path).mode & constants.S_IROTH);
  if (open.length === 0) return [ok("No file with a secret is readable by everyone.")];
  return open.map((path) => warn(`${path} holds a secret, and everyone may read it.`, `chmod o-r ${path}`));
}
