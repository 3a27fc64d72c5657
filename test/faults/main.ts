/** `npm run faults`: see docs/faults.md. */
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { missingPackages, PARTS } from "../lab/packages.ts";
import { makeFaulty } from "./build.ts";
import { GUARDS } from "./guards.ts";
import { kindsWith } from "./injection/injecting.ts";
import { FaultRun } from "./run.ts";

const PROGRESS_EVERY_MS = 30_000;

function count(text) {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Expected a whole number.");
  return Number(text);
}

function partOfKind(text) {
  if (kindsWith(text).length === 0)
    throw new InvalidArgumentError(`The kinds are:\n${kindsWith("").join("\n")}`);
  return text;
}

function keepLogs({ installation, tally, seed }) {
  const folder = join(".lab", "faults", encodeURIComponent(seed));
  mkdirSync(folder, { recursive: true });
  for (const [name, text] of Object.entries({ ...installation.logs(), timeline: tally.timeline.join("\n") }))
    writeFileSync(join(folder, `${name}.log`), text);
  console.log(`The logs are in ${folder}.`);
}

async function main({ seed, faults, only, without }, command) {
  const missing = missingPackages(PARTS.faults.quick);
  if (missing.length > 0) command.error(`Install these Debian packages first: ${missing.join(" ")}`);
  // Inside the checkout, so that the commands find their packages.
  const buildDirectory = resolve(`node_modules/.cache/rackwire-faults-${process.pid}`);
  const run = new FaultRun({ buildDirectory, seed });
  const { tally } = run;
  const progress = () =>
    console.log(`${tally.total("faults")} faults, ${tally.total("acknowledged")} writes`);
  const timer = setInterval(progress, PROGRESS_EVERY_MS);
  try {
    execFileSync(process.execPath, ["scripts/build.js", buildDirectory, "--no-console"], {
      stdio: "inherit",
    });
    await makeFaulty(buildDirectory, without);
    await run.carryOut(faults, only);
    console.log(`Seed ${seed}, ${Math.round(process.uptime())} s\n${tally}`);
  } finally {
    clearInterval(timer);
    keepLogs(run);
    rmSync(buildDirectory, { recursive: true, force: true });
  }
  process.exitCode = tally.hasFailed ? 1 : 0;
}

await new Command("npm run faults --")
  .description("Work on all three APIs while faults strike, and check that nothing is lost.")
  .option("--seed <text>", "gives the order of the faults and the clients' choices", "1")
  .option("--faults <number>", "how many must hit something", count, 1000)
  .option("--only <text>", "only the kinds of fault whose name has this text", partOfKind)
  .addOption(
    new Option("--without <guard>", "remove a guard, so that the run fails").choices(Object.keys(GUARDS)),
  )
  .action(main)
  .parseAsync();
