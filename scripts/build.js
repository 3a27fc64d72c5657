// Bundles the Worker and the two commands into dist/, or into the folder given as an argument.
import { chmod, cp, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const outdir = resolve(process.argv[2] ?? join(root, "dist"));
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
