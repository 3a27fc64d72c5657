/** `rackwire deploy`: puts this build on Cloudflare, or upgrades what is there. */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Command, InvalidArgumentError, Option } from "commander";
import { facts, JSON_OPTION, type Output, plain, print } from "../terminal.ts";
import { defaultFolder } from "./folder.ts";
import { isChosen, JURISDICTIONS, LOCATIONS, type Place } from "./place.ts";
import { firstPlan, type Job, makePlan, type Plan } from "./plan.ts";
import { stageRelease } from "./release.ts";
import { checkSecrets, KEYS, PASSWORD } from "./secrets.ts";
import { carryOut, rehearse } from "./steps.ts";
import { Wrangler, WranglerFailure } from "./wrangler.ts";

interface Options extends Output, Place {
  name: string;
  state?: string;
  dryRun?: boolean;
}

function parseName(name: string): string {
  if (/^[a-z][a-z0-9-]{1,61}[a-z0-9]$/.test(name)) return name;
  throw new InvalidArgumentError("Use 3 to 63 lower-case letters, digits and inner hyphens, a letter first.");
}

const summaryOf = ({ name, place, databaseId, hasBucket, migrations, secrets }: Plan) => ({
  name,
  location: place.location ?? null,
  jurisdiction: place.jurisdiction ?? null,
  creates: [...(databaseId ? [] : ["database"]), ...(hasBucket ? [] : ["bucket"])],
  migrations,
  secrets,
});

function review({ folder, env, say }: Job, plan: Plan, { dryRun }: Options): void {
  const toMake = checkSecrets(plan.secrets, folder, env, plan.isUsed);
  if (toMake.length > 0 && env.CI && env.CI !== "false") {
    const problem = `CI is set, so a file of new secrets would probably be lost. Set ${toMake.join(" and ")}.`;
    if (!dryRun) throw new Error(problem);
    say(problem);
  }
  for (const name of [KEYS, PASSWORD] as const)
    if (env[name] && !plan.secrets.includes(name))
      say(`${name} counts only at the first deployment, so the Worker's is left as it is.`);
  if (!plan.databaseId && !isChosen(plan.place))
    say("With no --location, the database is made near this machine, and each object near its first caller.");
}

async function deploy(job: Job, options: Options): Promise<void> {
  const { name, location, jurisdiction, dryRun = false } = options;
  const asked = { name, place: { location, jurisdiction } };
  await job.release.aimAt(asked);
  const size = await rehearse(job);
  const found = await makePlan(job, asked).catch((error: unknown) => {
    if (!(dryRun && error instanceof WranglerFailure && error.isSignedOut)) throw error;
    job.say("wrangler is not signed in, so this is the plan for an empty account.");
  });
  const plan = found ?? firstPlan(job, asked);
  review(job, plan, options);
  const summary = { dry_run: dryRun, account_read: Boolean(found), ...summaryOf(plan) };

  if (dryRun) {
    const lines = facts({
      Name: name,
      Location: summary.location,
      Jurisdiction: summary.jurisdiction,
      "Would take": plan.isUsed ? "a restore point" : null,
      "Would create": summary.creates,
      "Would apply": plan.migrations,
      "Would set": plan.secrets,
      "Would upload": `the console and the Worker${size ? ` (${size})` : ""}`,
    });
    return print(options, summary, [...lines, "Nothing was changed."]);
  }
  const done = await carryOut(job, plan).catch((error: Error) => {
    throw new Error(`${error.message}\nRun the same command again to go on from here.`);
  });
  const password = job.env[PASSWORD] ? PASSWORD : `adminPassword in ${done.secrets_file}`;
  const lines = facts({
    Deployed: done.url ?? name,
    Console: done.url && `${done.url}/console`,
    OS_AUTH_URL: done.url && `${done.url}/identity`,
    Version: done.version,
    "Sign in": plan.secrets.includes(PASSWORD) ? `as admin, with ${password}` : null,
  });
  print(options, { ...summary, ...done }, lines);
}

/** It holds secrets during the upload, so it goes however the command ends. */
function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "rackwire-deploy-"));
  process.once("exit", () => rmSync(folder, { recursive: true, force: true }));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(1));
  return folder;
}

export const deployCommand = (env: NodeJS.ProcessEnv): Command =>
  new Command("deploy")
    .description("deploy to Cloudflare through wrangler, or upgrade what is there")
    .option("--name <name>", "of the Worker, the database and the bucket", parseName, "rackwire")
    .addOption(new Option("--location <region>", "where to put it, for good").choices(LOCATIONS))
    .addOption(
      new Option("--jurisdiction <name>", "where its data must stay, for good")
        .choices(JURISDICTIONS)
        .conflicts("location"),
    )
    .option("--state <folder>", "keeps new secrets and restore points (~/.config/rackwire/deployments/NAME)")
    .option("--dry-run", "say what would be done, and change nothing")
    .option(...JSON_OPTION)
    .action(async (options: Options) => {
      const scratch = scratchFolder();
      const job: Job = {
        wrangler: new Wrangler(scratch, env),
        release: await stageRelease(dirname(fileURLToPath(import.meta.url)), scratch),
        folder: resolve(options.state ?? defaultFolder(env, options.name)),
        env,
        say: (...lines) => console.error(plain(lines)),
      };
      await deploy(job, options);
    });
