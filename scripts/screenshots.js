// Fills a demo server, and writes each page of the console to a folder: light, dark and at phone width.
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";

const [folder, pattern = ""] = process.argv.slice(2);
if (!folder) {
  console.error("Usage: npm run screenshots -- FOLDER [PATTERN OF THE PAGES' NAMES]");
  process.exit(2);
}
const { status } = spawnSync("npm", ["run", "--silent", "test:console", "--", "--mode", "screenshots"], {
  stdio: "inherit",
  env: {
    ...process.env,
    SCREENSHOT_FOLDER: resolve(process.env.INIT_CWD ?? ".", folder),
    SCREENSHOT_PATTERN: pattern,
  },
});
process.exitCode = status ?? 1;
