import { Command } from "commander";
import { ganetiCommand } from "./ganeti.ts";
import { ironicCommand } from "./ironic.ts";
import { neutronCommand } from "./neutron.ts";

export const importCommand = (env: NodeJS.ProcessEnv): Command =>
  new Command("import")
    .description("copy a running Ironic, Neutron or Ganeti into Rackwire, which then only observes")
    .addCommand(ironicCommand(env))
    .addCommand(neutronCommand(env))
    .addCommand(ganetiCommand(env));
