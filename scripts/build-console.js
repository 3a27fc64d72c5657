// Bundles only the console, into dist/console or the folder given as an argument. wrangler runs it before a deploy.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { buildConsole } from "./console-bundle.js";

await buildConsole(resolve(process.argv[2] ?? fileURLToPath(new URL("../dist/console", import.meta.url))));
