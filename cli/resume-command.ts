import { Command } from "commander";

export const resumeCommand = (_env: NodeJS.ProcessEnv): Command => new Command("resume");
