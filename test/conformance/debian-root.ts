/** The Debian unstable root in which the real servers run. */
import { resolve } from "node:path";
import { buildImage } from "../lab/images.ts";
import { LabError } from "../lab/lab-error.ts";
import type { Layout } from "../lab/layout.ts";
import { missingPackages, prepareHost } from "../lab/packages.ts";
import { apisOf, COMMANDS, type CommandName, loadCheck, SOURCES } from "./check.ts";

export async function packagesOf(command: CommandName, apis: string[]): Promise<string[]> {
  const checks = await Promise.all(apis.map((api) => loadCheck(command, api)));
  return checks.flatMap((check) => check.packages);
}

/** One that it builds also has every check's packages, so that they all share it. */
export async function debianRoot(layout: Layout, needed: string[]): Promise<string> {
  const given = process.env.RACKWIRE_CONFORMANCE_ROOT;
  prepareHost(given ? ["iproute2"] : ["iproute2", "debian-archive-keyring", "mmdebstrap"]);
  if (given) {
    const missing = missingPackages(needed, resolve(given)).join(" ");
    if (missing) throw new LabError(`RACKWIRE_CONFORMANCE_ROOT (${given}) lacks these packages: ${missing}`);
    return resolve(given);
  }
  const all = await Promise.all(COMMANDS.map((command) => packagesOf(command, apisOf(command))));
  return buildImage(layout.images, SOURCES, "debian-root", [...new Set([...needed, ...all.flat()])].sort());
}
