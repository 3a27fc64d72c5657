/** Debian 12 has promtool only in the Prometheus server's package, so the one program is unpacked, and no service set up. */
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { LabError } from "../lab-error.ts";
import { labLayout } from "../layout.ts";

/** Later releases have a package for it alone. */
const PACKAGES = ["promtool", "prometheus"];

export function findPromtool(root = labLayout().root): string {
  if (!spawnSync("promtool", ["--version"]).error) return "promtool";
  const program = join(root, "promtool");
  if (existsSync(program)) return program;

  mkdirSync(root, { recursive: true });
  const cwd = mkdtempSync(join(root, "promtool-"));
  try {
    const apt = (...args: string[]) => spawnSync("apt-get", ["-qq", ...args], { cwd }).status === 0;
    const download = () => PACKAGES.some((name) => apt("download", name));
    const [archive] = download() || (apt("update") && download()) ? readdirSync(cwd) : [];
    if (!archive) throw new LabError("The lab needs promtool, and apt could not download it.");
    execFileSync("dpkg-deb", ["-x", archive, "files"], { cwd });
    renameSync(join(cwd, "files/usr/bin/promtool"), program);
    return program;
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
