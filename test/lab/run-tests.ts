/** `npm run test:lab [part] [-- --quick]`: installs what the tests need, and runs them. */
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { Argument, Command } from "commander";
import { exitOnError } from "./lab-error.ts";
import { PARTS, prepareHost } from "./packages.ts";

const CONFIG = fileURLToPath(new URL("vitest.config.ts", import.meta.url));

function runTests(part: string | undefined, options: { quick?: boolean }): void {
  // npm keeps a flag that does not follow `--` for itself, and passes it on in the environment.
  const quick = options.quick || process.env.npm_config_quick === "true";
  const parts = Object.entries(PARTS).filter(([name]) => part === undefined || name === part);
  prepareHost(
    parts.flatMap(([, packages]) => (quick ? packages.quick : [...packages.quick, ...packages.qemu])),
  );

  const folders = parts.map(([name]) => `test/lab/${name}/`);
  const leftOut = quick ? ["--exclude", "**/*.{qemu,long}.test.ts"] : [];
  const vitest = spawnSync("npx", ["vitest", "run", "--config", CONFIG, ...folders, ...leftOut], {
    stdio: "inherit",
  });
  process.exitCode = vitest.status ?? 1;
}

new Command("npm run test:lab --")
  .description("Run the tests that need root and Debian packages.")
  .addArgument(new Argument("[part]", "the part to test; all of them by default").choices(Object.keys(PARTS)))
  .option("--quick", "leave out the tests that boot QEMU machines or take minutes")
  .action(runTests)
  .parseAsync()
  .catch(exitOnError);
