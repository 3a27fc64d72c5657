import { Command } from "commander";

export const importCommand = (_env: NodeJS.ProcessEnv): Command => new Command("import");
