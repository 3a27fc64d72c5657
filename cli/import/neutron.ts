import type { Command } from "commander";
import { importSubcommand } from "./subcommand.ts";

export const neutronCommand = (env: NodeJS.ProcessEnv): Command =>
  importSubcommand(env, {
    source: "neutron",
    description: "copy a running Neutron into Rackwire",
    from: "the URL of its API",
    async read() {
      throw new Error("this release cannot import from Neutron");
    },
  });
