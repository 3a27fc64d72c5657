// Bundles the console: `index.html`, and beside it `assets/`, where each file's name holds its hash.
import { readFile, rm, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { licencesOf } from "./licences.js";

const root = fileURLToPath(new URL("..", import.meta.url));
const ENTRY = "console/main.tsx";
const ICON = "console/icon.svg";
const urlOf = (path) => `/console/assets/${basename(path)}`;

export async function buildConsole(folder) {
  await rm(folder, { recursive: true, force: true });
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: [ENTRY],
    outdir: join(folder, "assets"),
    publicPath: "/console/assets",
    entryNames: "[name]-[hash]",
    chunkNames: "[name]-[hash]",
    loader: { ".svg": "file", ".woff2": "file" },
    tsconfig: "tsconfig.console.json",
    define: { "process.env.NODE_ENV": '"production"' },
    target: "es2022",
    format: "esm",
    bundle: true,
    splitting: true,
    minify: true,
    metafile: true,
    logLevel: "warning",
  });
  const outputs = Object.entries(metafile.outputs);
  const [script, { cssBundle, imports }] = outputs.find(([, { entryPoint }]) => entryPoint === ENTRY);
  const [icon] = outputs.find(([path, { inputs }]) => path.endsWith(".svg") && ICON in inputs);
  const tags = [
    `<link rel="icon" href="${urlOf(icon)}">`,
    // It holds the styles of the lazily loaded pages too.
    `<link rel="stylesheet" href="${urlOf(cssBundle)}">`,
    `<script type="module" src="${urlOf(script)}"></script>`,
    ...imports
      .filter(({ kind }) => kind === "import-statement")
      .map(({ path }) => `<link rel="modulepreload" href="${urlOf(path)}">`),
  ];
  await writeFile(join(folder, "licences.txt"), await licencesOf({ metafile }));
  const page = await readFile(join(root, "console/index.html"), "utf8");
  await writeFile(join(folder, "index.html"), page.replace("<!-- assets -->", tags.join("\n    ")));
}
