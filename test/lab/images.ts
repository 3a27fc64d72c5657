/** Builds the agent's ramdisk and the disk image, unless the cache has them from the same recipes. */
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { LabError } from "./lab-error.ts";

const RECIPES = fileURLToPath(new URL("images", import.meta.url));

/** Gives the directories that hold them. */
export function buildImages(cache: string): { ramdisk: string; disk: string } {
  const ramdisk = buildImage(cache, RECIPES, "ramdisk", []);
  return { ramdisk, disk: buildImage(cache, RECIPES, "disk", [ramdisk]) };
}

/** Runs the recipe `<name>.sh` with these arguments, in the directory that it gives. */
export function buildImage(cache: string, recipes: string, name: string, inputs: string[]): string {
  const hash = createHash("sha256").update(inputs.join());
  for (const file of readdirSync(recipes).sort()) {
    if (file.startsWith(name)) hash.update(readFileSync(join(recipes, file)));
  }
  const directory = join(cache, `${name}-${hash.digest("hex").slice(0, 12)}`);
  if (existsSync(directory)) return directory;

  const partial = join(cache, `${name}.partial`);
  const logFile = join(cache, `${name}.log`);
  console.log(`Building the ${name} image, once (log: ${logFile})`);
  // An interrupted build leaves a chroot, and nothing that may be mounted in it is ours to delete.
  spawnSync("rm", ["-rf", "--one-file-system", partial]);
  mkdirSync(partial, { recursive: true });
  const log = openSync(logFile, "w");
  const { status } = spawnSync("unshare", ["--mount", join(recipes, `${name}.sh`), ...inputs], {
    cwd: partial,
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  if (status !== 0) throw new LabError(`The ${name} image could not be built. The cause is in ${logFile}.`);
  renameSync(partial, directory);
  return directory;
}
