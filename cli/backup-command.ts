import { Command } from "commander";
import { takeBackup } from "./backup/taking.ts";
import { connect } from "./cloud.ts";
import { counted, JSON_OPTION, type Output, plain, toJson } from "./terminal.ts";

export const keysLine = (keys: string[]): string =>
  keys.length === 0
    ? "It holds no encrypted secret, so it needs no key."
    : `Its secrets need the key ${keys.join(" and ")} (as \`rackwire keys\` names them), which is not in it. Keep a copy of the state folder's secrets.json, or of the Worker secret RACKWIRE_SECRET_KEYS, somewhere else.`;

export const backupCommand = (env: NodeJS.ProcessEnv): Command =>
  new Command("backup")
    .description("write all that a running Rackwire has stored to one file")
    .argument("<file>", "replaced once the backup is whole; - for standard output")
    .option(...JSON_OPTION)
    .action(async (file: string, options: Output) => {
      if (file === "-" && process.stdout.isTTY)
        throw new Error("a backup is not for a terminal. Name a file, or use a pipe.");
      const taken = await takeBackup(await connect(env), file);
      const lines = [
        `Backed up ${counted(taken.rows, "row")} and ${counted(taken.blobs, "blob")}, as of ${taken.taken_at}. Requests paused for at most ${taken.pause_ms} ms.`,
        keysLine(taken.keys),
      ];
      (file === "-" ? console.error : console.log)(options.json ? toJson(taken) : plain(lines));
    });
