// Bundles the Worker, the two commands and the console into dist/, or into the folder given as an argument.
// `--no-console` leaves the console out, for tests that never open it.
import { appendFile, chmod, cp, readFile, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { build } from "esbuild";
import { buildConsole } from "./console-bundle.js";
import { licencesOf } from "./licences.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const { values, positionals } = parseArgs({
  options: { "no-console": { type: "boolean" } },
  allowPositionals: true,
});
const outdir = resolve(positionals[0] ?? join(root, "dist"));
const shared = {
  absWorkingDir: root,
  outdir,
  bundle: true,
  format: "esm",
  metafile: true,
  logLevel: "warning",
};
const forNode = {
  ...shared,
  platform: "node",
  target: "node20",
  // Or ws would look for optional native addons, wherever the bundle happens to be.
  define: { "process.env.WS_NO_BUFFER_UTIL": "true", "process.env.WS_NO_UTF_8_VALIDATE": "true" },
};
const folders = ["migrations", "ramdisk"];

await Promise.all(folders.map((name) => rm(join(outdir, name), { recursive: true, force: true })));
const [worker, command, bridge] = await Promise.all([
  build({
    ...shared,
    entryPoints: { worker: "src/worker.ts", "local-database": "src/local/database.ts" },
    target: "es2024",
    conditions: ["workerd", "worker"],
    external: ["cloudflare:*"],
  }),
  build({
    ...forNode,
    entryPoints: { rackwire: "cli/main.ts" },
    // These bring programs of their own. All else is bundled, so an install runs the versions that were tested.
    external: ["miniflare", "wrangler"],
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
  }),
  build({
    ...forNode,
    entryPoints: { "rackwire-bridge": "agent-bridge/main.ts" },
    // Wrapped so, it is valid as a script and as a module, and runs under any name in any folder.
    format: "cjs",
    banner: {
      js: 'import("node:module").then((m) => m.createRequire(process.execPath)).then((require) => {',
    },
    footer: { js: "});" },
  }),
  // `rackwire` finds these beside itself, so that a build is whole on its own.
  cp(join(root, "wrangler.toml"), join(outdir, "wrangler.toml")),
  ...folders.map((name) => cp(join(root, name), join(outdir, name), { recursive: true })),
]);
await writeFile(join(outdir, "licences.txt"), await licencesOf(worker, command));
const notices = `${await readFile(join(root, "LICENSE"), "utf8")}\n${await licencesOf(bridge)}`;
await appendFile(join(outdir, "rackwire-bridge.js"), `\n${notices.replace(/^/gm, "// ")}\n`);
for (const name of ["rackwire.js", "rackwire-bridge.js"]) await chmod(join(outdir, name), 0o755);
if (!values["no-console"]) await buildConsole(join(outdir, "console"));
