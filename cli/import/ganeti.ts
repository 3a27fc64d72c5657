import type { Command } from "commander";
import { importSubcommand } from "./subcommand.ts";

export const ganetiCommand = (env: NodeJS.ProcessEnv): Command =>
  importSubcommand(env, {
    source: "ganeti",
    description: "copy a running Ganeti into Rackwire",
    from: "the URL of its API",
    async read() {
      throw new Error("this release cannot import from Ganeti");
    },
  });
