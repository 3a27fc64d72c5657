/** Makes a build of the product into one whose database fails to order, and which may lack a guard. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { GUARDS } from "./guards.ts";

export async function makeFaulty(directory, without = undefined) {
  await build({
    entryPoints: [fileURLToPath(new URL("injection/faulty-worker.ts", import.meta.url))],
    outfile: join(directory, "worker.js"),
    bundle: true,
    format: "esm",
    target: "es2024",
    conditions: ["workerd", "worker"],
    external: ["cloudflare:*"],
  });
  for (const [file, pattern, replacement] of without ? GUARDS[without].edits : []) {
    const text = readFileSync(join(directory, file), "utf8");
    if (!pattern.test(text)) throw new Error(`The guard "${without}" is no longer ${pattern} in ${file}.`);
    writeFileSync(join(directory, file), text.replace(pattern, replacement));
  }
}
