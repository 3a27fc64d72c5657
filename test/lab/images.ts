/** Builds the agent's ramdisk and the disk images, unless the cache has them from the same recipes. */
import { execFileSync, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { closeSync, existsSync, mkdirSync, openSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { LabError } from "./lab-error.ts";
import { BOOT_SERVER, KERNEL_ARGUMENTS, PROGRAMS } from "./layout.ts";

const RECIPES = fileURLToPath(new URL("images", import.meta.url));

/** Gives the directories that hold them. The ramdisk is the built command's, as an operator's would be. */
export function buildImages(cache: string, debian: boolean): { ramdisk: string; disks: string[] } {
  const mirror = debianMirror();
  const recipe = readdirSync(join(PROGRAMS, "ramdisk"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  const options = [
    ...["--vm-only", "--mirror", mirror],
    ...["--api-url", `http://${BOOT_SERVER}`, "--kernel-arguments", KERNEL_ARGUMENTS],
  ];
  const ramdisk = cached(cache, "ramdisk", recipe, options, [
    ...[process.execPath, join(PROGRAMS, "rackwire.js"), "ramdisk", "build", "."],
    ...options,
  ]);
  const disks = [buildImage(cache, RECIPES, "disk", [ramdisk])];
  return { ramdisk, disks: debian ? [...disks, buildCloudImage(cache)] : disks };
}

export const buildCloudImage = (cache: string) => buildImage(cache, RECIPES, "cloud", [debianMirror()]);

function debianMirror(): string {
  const query = ["indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian"];
  const [mirror] = execFileSync("apt-get", query, { encoding: "utf8" }).split("\n");
  if (!mirror) throw new LabError("apt knows no Debian mirror. Check its sources, and run apt-get update.");
  return mirror;
}

/** Runs the recipe `<name>.sh` with these arguments, in the directory that it gives. */
export function buildImage(cache: string, recipes: string, name: string, inputs: string[]): string {
  const files = readdirSync(recipes)
    .filter((file) => file.startsWith(name))
    .map((file) => join(recipes, file));
  return cached(cache, name, files, inputs, ["unshare", "--mount", join(recipes, `${name}.sh`), ...inputs]);
}

function cached(
  cache: string,
  name: string,
  recipe: string[],
  inputs: string[],
  [program = "", ...args]: string[],
) {
  const hash = createHash("sha256").update(inputs.join());
  for (const file of recipe.sort()) hash.update(readFileSync(file));
  const directory = join(cache, `${name}-${hash.digest("hex").slice(0, 12)}`);
  if (existsSync(directory)) return directory;

  const partial = join(cache, `${name}.partial`);
  const logFile = join(cache, `${name}.log`);
  console.log(`Building the ${name} image, once (log: ${logFile})`);
  // An interrupted build leaves a chroot, and nothing that may be mounted in it is ours to delete.
  spawnSync("rm", ["-rf", "--one-file-system", partial]);
  mkdirSync(partial, { recursive: true });
  const log = openSync(logFile, "w");
  const { status } = spawnSync(program, args, {
    cwd: partial,
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  if (status !== 0) throw new LabError(`The ${name} image could not be built. The cause is in ${logFile}.`);
  renameSync(partial, directory);
  return directory;
}
