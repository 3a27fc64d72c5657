/** Runs the recipe in `ramdisk/`, and adds the ISO and the checksums. */
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import {
  createReadStream,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  statSync,
} from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { partOf, readParts } from "../../agent-bridge/images/parts.ts";
import { bootIso } from "../../agent-bridge/media/boot-iso.ts";
import { findLoaders } from "../../agent-bridge/media/loaders.ts";

export interface Ramdisk {
  suite: string;
  mirror?: string;
  architecture: "amd64" | "arm64";
  packages?: string[];
  firmware?: boolean;
  vmOnly?: boolean;
  /** The text of root's `authorized_keys`. */
  sshKeys: string;
  /** The ISO's. */
  kernelArguments: string;
}

const FILES = { kernel: "ipa.kernel", ramdisk: "ipa.initramfs", iso: "ipa.iso" };
const CHECKSUMS = "SHA256SUMS";
/** Each program, with its Debian package. */
const PROGRAMS = {
  mmdebstrap: "mmdebstrap",
  cpio: "cpio",
  zstd: "zstd",
  unshare: "util-linux",
  setpriv: "util-linux",
};
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

function checkHost({ PATH = "" }: NodeJS.ProcessEnv): void {
  const missing = Object.entries(PROGRAMS)
    .filter(([program]) => !PATH.split(":").some((directory) => existsSync(join(directory, program))))
    .map(([, name]) => name);
  if (missing.length > 0)
    throw new Error(
      `This host lacks what the build needs. On Debian: apt install ${[...new Set(missing)].join(" ")}`,
    );
  if (process.getuid?.() !== 0)
    throw new Error("The build needs root, to install packages in a chroot. Run it again with sudo.");
}

/** Its namespaces end with it, and it with this process, so no mount or daemon of the chroot's is left. */
async function runRecipe(work: string, env: NodeJS.ProcessEnv, ramdisk: Ramdisk, signal: AbortSignal) {
  const recipe = fileURLToPath(new URL("ramdisk/build.sh", import.meta.url));
  const contained = "--pdeathsig KILL unshare --mount --pid --mount-proc --kill-child bash".split(" ");
  const child = spawn("setpriv", [...contained, recipe], {
    cwd: work,
    // Closing the pipes is the last that its processes do.
    stdio: ["ignore", "pipe", "pipe"],
    env: {
      PATH: env.PATH,
      http_proxy: env.http_proxy,
      https_proxy: env.https_proxy,
      no_proxy: env.no_proxy,
      SUITE: ramdisk.suite,
      MIRROR: ramdisk.mirror ?? "",
      ARCHITECTURE: ramdisk.architecture,
      EXTRA_PACKAGES: ramdisk.packages?.join(" ") ?? "",
      FIRMWARE: ramdisk.firmware ? "yes" : "",
      VM_ONLY: ramdisk.vmOnly ? "yes" : "",
      SSH_KEYS: ramdisk.sshKeys,
    },
  });
  for (const output of [child.stdout, child.stderr]) output.pipe(process.stderr);
  signal.addEventListener("abort", () => child.kill("SIGKILL"));
  const [status] = await once(child, "close");
  signal.throwIfAborted();
  if (status !== 0) throw new Error("The build failed, and nothing was written. Its cause is above.");
}

async function writeIso(work: string, { architecture, kernelArguments }: Ramdisk): Promise<void> {
  const part = (name: string) => partOf({ path: join(work, name), bytes: statSync(join(work, name)).size });
  const arm = architecture === "arm64";
  const loaders = await findLoaders({
    arm,
    modes: arm ? ["uefi"] : ["bios", "uefi"],
    directory: join(work, "loaders"),
  });
  const parts = bootIso({
    kernel: part(FILES.kernel),
    ramdisk: part(FILES.ramdisk),
    kernelArguments,
    loaders,
  });
  await writeFile(join(work, FILES.iso), readParts(parts));
}

async function checksumLine(work: string, name: string): Promise<string> {
  const hash = createHash("sha256");
  for await (const chunk of createReadStream(join(work, name))) hash.update(chunk);
  return `${hash.digest("hex")}  ${name}\n`;
}

/** Gives the paths of the files. They appear only once all of them are whole, the checksums last. */
export async function buildRamdisk(
  target: string,
  env: NodeJS.ProcessEnv,
  ramdisk: Ramdisk,
): Promise<string[]> {
  if (existsSync(target) && !(statSync(target).isDirectory() && readdirSync(target).length === 0))
    throw new Error(
      `${target} is not an empty directory. Name a new one, so that no ramdisk in use is replaced.`,
    );
  checkHost(env);

  const interruption = new AbortController();
  const interrupt = () =>
    interruption.abort(new Error("The build was interrupted, and nothing was written."));
  for (const signal of SIGNALS) process.on(signal, interrupt);
  mkdirSync(target, { recursive: true });
  const work = mkdtempSync(resolve(target, ".build-"));
  try {
    await runRecipe(work, env, ramdisk, interruption.signal);
    await writeIso(work, ramdisk);
    const names = Object.values(FILES);
    await writeFile(join(work, CHECKSUMS), await Promise.all(names.map((name) => checksumLine(work, name))));
    interruption.signal.throwIfAborted();
    for (const name of [...names, CHECKSUMS]) renameSync(join(work, name), join(target, name));
    return [...names, CHECKSUMS].map((name) => join(target, name));
  } finally {
    spawnSync("rm", ["-rf", "--one-file-system", work], { stdio: "inherit" });
    for (const signal of SIGNALS) process.off(signal, interrupt);
  }
}
