import type { Command } from "commander";
import { importSubcommand } from "./subcommand.ts";

export const ironicCommand = (env: NodeJS.ProcessEnv): Command =>
  importSubcommand(env, {
    source: "ironic",
    description: "copy a running Ironic into Rackwire",
    from: "the URL of its API",
    async read() {
      throw new Error("this release cannot import from Ironic");
    },
  });
