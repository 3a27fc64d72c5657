import { Command } from "commander";

export const backupCommand = (_env: NodeJS.ProcessEnv): Command => new Command("backup");
