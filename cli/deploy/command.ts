import { Command } from "commander";

export const deployCommand = (_env: NodeJS.ProcessEnv): Command => new Command("deploy");
