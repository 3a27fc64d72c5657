/** Copies of the stored state from before each upgrade. Their layout is a stored format. */
import { constants, existsSync } from "node:fs";
import { cp, mkdir, readdir, readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { replaceFile, syncPath } from "../../agent-bridge/durable-file.ts";
import { listMigrations } from "./migrate.ts";
import type { State } from "./state.ts";

const KEPT = 3;
const FLUSHED_AT_ONCE = 64;
const FOLDER = "restore-points";
/**
 * The migrations that need no new restore point, one a line. The database cannot be asked, since a copy
 * is whole only before workerd has opened it. It is among the data, so going back takes it back too.
 */
const COVERED = "data/covered-migrations";

async function copyState(state: State, target: string): Promise<void> {
  const partial = state.path(join(FOLDER, "partial"));
  await rm(partial, { recursive: true, force: true });
  try {
    await mkdir(partial, { recursive: true, mode: 0o700 });
    const options = { recursive: true, dereference: true, mode: constants.COPYFILE_FICLONE };
    for (const name of ["data", "secrets.json"]) await cp(state.path(name), join(partial, name), options);
    // Each node has files of its own, and flushes that overlap share a wait for the disk.
    const paths = (await readdir(partial, { recursive: true })).map((name) => join(partial, name));
    while (paths.length > 0) await Promise.all(paths.splice(0, FLUSHED_AT_ONCE).map(syncPath));
    await rename(partial, target);
    await syncPath(state.path(FOLDER));
  } catch (error) {
    await rm(partial, { recursive: true, force: true });
    throw new Error(
      `cannot take a restore point, so nothing was upgraded. Check the space in ${state.path(FOLDER)}: ${error}`,
    );
  }
}

const readCovered = (state: State) => readFile(state.path(COVERED), "utf8").catch(() => "");

/** Call it under the state folder's lock, before workerd starts. */
export async function takeRestorePoint(state: State, buildDirectory: string): Promise<void> {
  const known = await listMigrations(join(buildDirectory, "migrations"));
  const covered = (await readCovered(state)).split("\n");
  if (known.every((name) => covered.includes(name))) return;

  if (existsSync(state.path("data/d1"))) {
    const name = new Date().toISOString().replace(/[-:]/g, "");
    const target = state.path(join(FOLDER, name));
    await copyState(state, target);
    console.error(`Before upgrading, the state was copied to ${target}`);
    const others = (await readdir(state.path(FOLDER))).filter(
      (each) => /^\d{8}T[\d.]+Z$/.test(each) && each !== name,
    );
    for (const old of others.sort().slice(0, 1 - KEPT))
      await rm(state.path(join(FOLDER, old)), { recursive: true });
  }
  // Written before the migrations run: a failing one, tried again and again, must not push the good copy out.
  await mkdir(state.path("data"), { recursive: true });
  await replaceFile(state.path(COVERED), known.join("\n"));
}

/** Call it once this build has accepted the store. A later release's copy is then out of date, so its next try takes one. */
export async function forgetFailedUpgrade(state: State, buildDirectory: string): Promise<void> {
  const known = (await listMigrations(join(buildDirectory, "migrations"))).join("\n");
  if ((await readCovered(state)) !== known) await replaceFile(state.path(COVERED), known);
}
