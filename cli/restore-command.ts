import { Command } from "commander";
import { checkBackup, openBackup, type RestoreOptions, restoreBackup } from "./backup/restoring.ts";
import { summaryOf } from "./backup/taking.ts";
import { keysLine } from "./backup-command.ts";
import { connect } from "./cloud.ts";
import { counted, JSON_OPTION, type Output, print } from "./terminal.ts";

interface Options extends Output, RestoreOptions {
  check?: boolean;
}

async function run(env: NodeJS.ProcessEnv, file: string, options: Options): Promise<void> {
  if (file === "-" && process.stdin.isTTY)
    throw new Error("a backup cannot be typed. Name a file, or use a pipe.");
  const handle = await openBackup(file);
  try {
    const checked = await checkBackup(handle);
    const summary = summaryOf(checked.manifest, checked.blobs);
    const contents = `${counted(summary.rows, "row")} and ${counted(summary.blobs, "blob")}, as of ${summary.taken_at}`;
    if (options.check)
      return print(options, summary, [`The backup is whole: ${contents}.`, keysLine(summary.keys)]);

    const { problems, missing_keys } = await restoreBackup(await connect(env), handle, checked, options);
    const whose = options.keepAdminPassword
      ? ", but admin has kept this instance's password"
      : ", admin's too";
    print(options, { ...summary, problems, missing_keys }, [
      `Restored ${contents}.`,
      problems.length === 0
        ? "The integrity check passed: counts, foreign keys and blobs."
        : "The integrity check found:",
      ...problems.map((problem) => `  ${problem}`),
      ...missing_keys.map(
        (key) => `Secrets under the key ${key} cannot be read. Set them again, or add the key.`,
      ),
      `Users and passwords are now the backup's${whose}.`,
      "Rackwire only observes. Once the old instance is stopped and the bridges are connected, run `rackwire resume`.",
    ]);
    if (problems.length > 0) process.exitCode = 2;
  } finally {
    await handle.close();
  }
}

export const restoreCommand = (env: NodeJS.ProcessEnv): Command =>
  new Command("restore")
    .description("put a backup into an empty Rackwire, which then only observes")
    .argument("<file>", "from `rackwire backup`; - for standard input")
    .option("--check", "only check the file, with no Rackwire")
    .option("--keep-admin-password", "the user admin keeps the password that it has here")
    .option("--allow-missing-keys", "go on although the backup's secrets cannot be read here")
    .option(...JSON_OPTION)
    .addHelpText(
      "after",
      "\nExit status: 0 restored, 2 restored but the integrity check found something, 1 error.",
    )
    .action((file: string, options: Options) => run(env, file, options));
