// Bundles the Worker, the two commands and the console into dist/, or into the folder given as an argument.
// `--no-console` leaves the console out, for tests that never open it.
import { chmod, cp, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { buildConsole } from "./console-bundle.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const { values, positionals } = parseArgs({
  options: { "no-console": { type: "boolean" } },
  allowPositionals: true,
});
const outdir = resolve(positionals[0] ?? join(root, "dist"));
const shared = { absWorkingDir: root, outdir, bundle: true, format: "esm", logLevel: "warning" };
const commands = { rackwire: "cli/main.ts", "rackwire-bridge": "agent-bridge/main.ts" };
const folders = ["migrations", "ramdisk"];

await Promise.all(folders.map((name) => rm(join(outdir, name), { recursive: true, force: true })));
await Promise.all([
  build({
    ...shared,
    entryPoints: { worker: "src/worker.ts" },
    target: "es2024",
    conditions: ["workerd", "worker"],
    external: ["cloudflare:*"],
  }),
  build({ ...shared, entryPoints: commands, platform: "node", target: "node20", packages: "external" }),
  // `rackwire` finds these beside itself, so that a build is whole on its own.
  cp(join(root, "wrangler.toml"), join(outdir, "wrangler.toml")),
  ...folders.map((name) => cp(join(root, name), join(outdir, name), { recursive: true })),
]);
await Promise.all(Object.keys(commands).map((name) => chmod(join(outdir, `${name}.js`), 0o755)));
if (!values["no-console"]) await buildConsole(join(outdir, "console"));
