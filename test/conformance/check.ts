/** An API joins a command by adding `<api>/<command>.ts`, whose default export is a `Check`. */
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Sandbox } from "./sandbox.ts";

export const SOURCES = fileURLToPath(new URL(".", import.meta.url));
export const COMMANDS = ["conformance", "differential"] as const;
export type CommandName = (typeof COMMANDS)[number];

export interface Selection {
  /** The names of the tests or scenarios to run; all of them if it is undefined. */
  only: RegExp | undefined;
  seed: number;
}

export interface Check {
  /** What it needs from Debian unstable. */
  packages: string[];
  /** Puts what Debian lacks in the run's folder. It runs on the host, which has a network. */
  prepare?(places: { cache: string; folder: string }): void;
  /** Prints its findings, and says whether all is well. */
  run(sandbox: Sandbox, selection: Selection): Promise<boolean>;
}

const fileOf = (command: CommandName, api: string) => join(SOURCES, api, `${command}.ts`);

export const apisOf = (command: CommandName): string[] =>
  readdirSync(SOURCES).filter((api) => existsSync(fileOf(command, api)));

export const loadCheck = async (command: CommandName, api: string): Promise<Check> =>
  (await import(pathToFileURL(fileOf(command, api)).href)).default;
