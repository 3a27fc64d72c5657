/** What a deployment leaves on this machine. These files are stored formats. */
import { existsSync } from "node:fs";
import { appendFile, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { replaceFile } from "../../agent-bridge/durable-file.ts";
import { createStateDirectory } from "../serve/state.ts";
import { type Place, placeIn, variablesOf } from "./place.ts";

/** Not the current folder, which may be a checkout that gets committed or cleaned. */
export const defaultFolder = (env: NodeJS.ProcessEnv, name: string): string =>
  join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), "rackwire", "deployments", name);

export const secretsFile = (folder: string): string => join(folder, "secrets.json");
const placeFile = (folder: string) => join(folder, "place.json");

/** Until the Worker is there, only this says where an unfinished deployment was begun. */
export async function notePlace(folder: string, place: Place): Promise<void> {
  await createStateDirectory(folder);
  await replaceFile(placeFile(folder), JSON.stringify(variablesOf(place)));
}

export const notedPlace = async (folder: string): Promise<Place | undefined> =>
  existsSync(placeFile(folder)) ? placeIn(JSON.parse(await readFile(placeFile(folder), "utf8"))) : undefined;

export const noteRestorePoint = (folder: string, point: object): Promise<void> =>
  appendFile(join(folder, "restore-points.jsonl"), `${JSON.stringify(point)}\n`);
