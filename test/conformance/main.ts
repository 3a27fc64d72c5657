/** `npm run conformance` and `npm run differential`: prepares the host, then runs each API's check contained. */
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { claim, runContained } from "../lab/containment.ts";
import { exitOnError, LabError } from "../lab/lab-error.ts";
import { CHECKOUT, labLayout } from "../lab/layout.ts";
import { apisOf, type CommandName, loadCheck, SOURCES } from "./check.ts";
import { debianRoot, packagesOf } from "./debian-root.ts";

const layout = labLayout(process.env.RACKWIRE_LAB_DIR || undefined);

async function run(command: CommandName, words: string[], seed: number): Promise<void> {
  const known = apisOf(command);
  const named = known.filter((api) => api === words[0]);
  const apis = named.length > 0 ? named : known;
  const [only = "", ...rest] = words.slice(named.length);
  if (rest.length > 0) throw new LabError(`There is no API ${only}. They are: ${known.join(", ")}.`);

  await claim(`${layout.namespace}-${command}`, `Another ${command} run is using ${layout.root}.`);
  const root = await debianRoot(layout, await packagesOf(command, apis));
  // The build finds its dependencies only from inside the checkout.
  const programs = join(CHECKOUT, ".lab", `dist-${layout.namespace}-${command}`);
  execFileSync(process.execPath, ["scripts/build.js", programs], { cwd: CHECKOUT, stdio: "inherit" });

  for (const api of apis) {
    const folder = join(layout.root, command, api);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    (await loadCheck(command, api)).prepare?.({ cache: layout.images, folder });
    const job = JSON.stringify({ command, api, root, programs, folder, only, seed });
    const status = await runContained(["unshare", "--net"], join(SOURCES, "contained.ts"), [job]);
    if (status !== 0) process.exitCode = 1;
    if (status === undefined) return;
  }
}

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text);
}

const program = new Command("npm run");
program
  .command("conformance")
  .description("Run upstream's test suites and stock clients against a fresh Rackwire.")
  .usage("[api] [-- REGEX]")
  .argument("[words...]", `an API (${apisOf("conformance")}), then a pattern for the tests' names`)
  .action((words) => run("conformance", words, 0));
program
  .command("differential")
  .description("Send the same requests to the real server and to a fresh Rackwire, and compare the answers.")
  .usage("[api] [-- [REGEX] [--seed N]]")
  .argument("[words...]", `an API (${apisOf("differential")}), then a pattern for the scenarios' names`)
  .option("--seed <number>", "chooses the requests", wholeNumber, 1)
  .action((words, { seed }) => run("differential", words, seed));
program.parseAsync().catch(exitOnError);
