import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { exitOnError, LabError } from "./lab-error.ts";

export function spawnLogged(command: string[], logFile: string, env?: NodeJS.ProcessEnv): ChildProcess {
  const [program = "", ...args] = command;
  const log = openSync(logFile, "a");
  const child = spawn(program, args, { stdio: ["ignore", log, log], env });
  closeSync(log);
  return child;
}

/** Starts a program that the lab cannot do without: if it ends, so does the lab. */
export function startDaemon(command: string[], logFile: string, env?: NodeJS.ProcessEnv): void {
  spawnLogged(command, logFile, env).on("exit", (status, signal) =>
    exitOnError(new LabError(`A part of the lab ended (${signal ?? `status ${status}`}). See ${logFile}.`)),
  );
}
