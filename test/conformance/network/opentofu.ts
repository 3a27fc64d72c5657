/** OpenTofu and its OpenStack provider, which Debian lacks, from conda-forge. */
import { spawnSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";

const PACKAGES = ["opentofu", "terraform-provider-openstack"];
const PARTS = ["bin/tofu", "plugins"];

/** Gives what went wrong, if anything did. */
function install(prefix: string): string | undefined {
  console.log(`Installing ${PACKAGES.join(" and ")} in ${prefix}, once`);
  const options = ["--yes", "--quiet", "--prefix", prefix, "--override-channels", "--channel", "conda-forge"];
  const { error, status, stderr } = spawnSync("micromamba", ["create", ...options, ...PACKAGES], {
    encoding: "utf8",
  });
  if (error) return `micromamba could not be run (${error.message}). Install it, on root's PATH.`;
  return status === 0 ? undefined : `micromamba said:\n${stderr.trim()}`;
}

/** Copies them to `opentofu/` in the run's folder. Without them, only the test that uses them fails. */
export function provideOpenTofu({ cache, folder }: { cache: string; folder: string }): void {
  const prefix = join(cache, "opentofu");
  const missing = () => PARTS.map((part) => join(prefix, part)).filter((path) => !existsSync(path));
  const failure = missing().length > 0 ? install(prefix) : undefined;
  if (missing().length > 0) {
    const cause = failure ?? `they did not bring ${missing().join(" or ")}.`;
    console.error(
      `clients.opentofu will fail. It needs ${PACKAGES.join(" and ")} from conda-forge, but ${cause}`,
    );
    return;
  }
  for (const part of PARTS) cpSync(join(prefix, part), join(folder, "opentofu", part), { recursive: true });
}
