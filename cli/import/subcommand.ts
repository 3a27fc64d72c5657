/** What the imports have in common: their options, progress, report and exit status. */
import { Command } from "commander";
import type { SourceName } from "../../src/imports/batch-schema.ts";
import { connect } from "../cloud.ts";
import { JSON_OPTION, type Output, print } from "../terminal.ts";
import type { SourceOptions } from "./openstack.ts";
import { Run } from "./run.ts";

export interface ImportOptions extends SourceOptions, Output {
  dryRun?: boolean;
}

interface Subcommand<Options> {
  source: SourceName;
  description: string;
  /** The help of `--from`. */
  from: string;
  read(run: Run, options: ImportOptions & Options): Promise<void>;
}

/** The import ran to its end, but something was not carried. A failure exits with 1. */
const INCOMPLETE = 2;

function progress(line: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${line}`);
}

/** Chain `.option()` for a source's own options. */
export function importSubcommand<Options = unknown>(
  env: NodeJS.ProcessEnv,
  { source, description, from, read }: Subcommand<Options>,
): Command {
  return new Command(source)
    .description(description)
    .requiredOption("--from <source>", from)
    .option("--ca-file <file>", "trust this CA's certificate for the source")
    .option("--dry-run", "report what would happen, and write nothing")
    .option(...JSON_OPTION)
    .addHelpText("after", "\nExit status: 0 if all was carried, 2 if something was not, 1 on a failure.")
    .action(async (options: ImportOptions & Options) => {
      const run = new Run(await connect(env), source, options.dryRun ?? false, progress);
      await read(run, options)
        .catch((error: Error) => {
          if (run.report.isEmpty || options.dryRun) throw error;
          throw new Error(
            `${error.message}\nThe import stopped part way, so Rackwire may be only observing. Run it again to go on.`,
          );
        })
        .finally(() => progress(""));
      print(options, run.report, run.report.lines());
      if (!run.report.isComplete) process.exitCode = INCOMPLETE;
    });
}
