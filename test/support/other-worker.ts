import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { build } from "esbuild";
import { inject } from "vitest";

/** A copy of the run's build, whose Worker starts from another entry. */
export async function buildWithWorker(entry) {
  const directory = mkdtempSync(`${inject("buildDirectory")}-`);
  cpSync(inject("buildDirectory"), directory, { recursive: true });
  await build({
    entryPoints: [entry],
    outfile: `${directory}/worker.js`,
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker"],
    external: ["cloudflare:*"],
  });
  return { directory, remove: () => rmSync(directory, { recursive: true, force: true }) };
}
