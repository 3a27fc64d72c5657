import { Command } from "commander";

export const enrollCommand = (_env: NodeJS.ProcessEnv): Command => new Command("enroll");
