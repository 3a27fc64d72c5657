import { Command } from "commander";

export const restoreCommand = (_env: NodeJS.ProcessEnv): Command => new Command("restore");
