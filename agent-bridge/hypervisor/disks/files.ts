/** Disks that are files, in the folders that the bridge's config allows. */
import { lstat, mkdir, open, readdir, realpath, rename, rm, rmdir, statfs, truncate } from "node:fs/promises";
import { dirname, join } from "node:path";
import {
  type Device,
  type FileVolume,
  isPlainPath,
  isWithin,
  type Pool,
  type StorageUnit,
} from "../../../src/bridges/protocol/disks.ts";
import { syncPath } from "../../durable-file.ts";
import { errorCode } from "../../error-text.ts";
import { CommandFailure } from "../../handler.ts";
import type { HostBasics } from "../host.ts";
import { MIB } from "./blocks.ts";

const CONFIG_KEYS = { file: "file_storage_paths", sharedfile: "shared_file_storage_paths" } as const;

const foldersOf = ({ config }: HostBasics, type: FileVolume["type"]) =>
  config[CONFIG_KEYS[type]].map((each) => (typeof each === "string" ? { path: each, kept_in: each } : each));

function ifAbsent(error: unknown): undefined {
  if (errorCode(error) === "ENOENT") return undefined;
  throw error;
}

/** The path or its nearest parent that exists, with links followed. */
const nearest = async (path: string): Promise<string> =>
  (await realpath(path).catch(ifAbsent)) ?? nearest(dirname(path));

async function locate(host: HostBasics, { type, path }: FileVolume) {
  const folder = foldersOf(host, type).find((each) => isPlainPath(path) && isWithin(each.path, path));
  if (folder) {
    const local = join(folder.kept_in, path.slice(folder.path.length));
    if (isWithin(await nearest(folder.kept_in), await nearest(local))) return { local, top: folder.kept_in };
  }
  const advice = `Check ${CONFIG_KEYS[type]} in the bridge's config.`;
  throw new CommandFailure("refused", `The path '${path}' is not acceptable for file storage. ${advice}`);
}

const explained = (action: string, path: string) => (error: unknown) => {
  throw new CommandFailure("failed", `Can't ${action} '${path}' (${errorCode(error)}).`);
};

export async function findFile(host: HostBasics, volume: FileVolume): Promise<Device | null> {
  const { local } = await locate(host, volume);
  const found = await lstat(local).catch(ifAbsent);
  if (!found?.isFile()) return null;
  return { path: local, major: null, minor: null, size: Math.ceil(found.size / MIB), faulty: false };
}

/** Another instance's removal may take an empty folder away between the two. */
async function withFolder(local: string, put: () => Promise<void>): Promise<void> {
  const attempt = () => mkdir(dirname(local), { recursive: true, mode: 0o750 }).then(put);
  await attempt().catch((error) => ifAbsent(error) ?? attempt());
  await syncPath(dirname(local));
}

/** Sparse. */
export async function createFile(host: HostBasics, volume: FileVolume, size: number): Promise<void> {
  const { local } = await locate(host, volume);
  await withFolder(local, async () => {
    const found = await findFile(host, volume);
    const file = await open(local, found ? "r+" : "wx", 0o600);
    try {
      if ((found?.size ?? 0) < size) await file.truncate(size * MIB);
      await file.sync();
    } finally {
      await file.close();
    }
  }).catch(explained("create", volume.path));
}

export async function growFile({ path }: Device, size: number): Promise<void> {
  await truncate(path, size * MIB).catch(explained("grow", path));
  await syncPath(path);
}

/** An instance's folder goes with its last disk. */
async function tidy({ local, top }: { local: string; top: string }): Promise<void> {
  if (dirname(local) !== top) await rmdir(dirname(local)).catch(() => {});
}

export async function removeFile(host: HostBasics, volume: FileVolume): Promise<void> {
  const place = await locate(host, volume);
  if (await findFile(host, volume)) await rm(place.local).catch(explained("remove", volume.path));
  await tidy(place);
}

export async function renameFile(host: HostBasics, from: FileVolume, to: FileVolume): Promise<void> {
  const [source, target] = [await locate(host, from), await locate(host, to)];
  // It was renamed already, or is lost and stays so.
  if (!(await findFile(host, from))) return;
  if (await findFile(host, to)) throw new CommandFailure("refused", `'${to.path}' exists already.`);
  await withFolder(target.local, () => rename(source.local, target.local)).catch(
    explained("rename", from.path),
  );
  await tidy(source);
}

async function spaceAt(path: string) {
  const { blocks, bavail, bsize } = await statfs(await nearest(path));
  return { total: Math.floor((blocks * bsize) / MIB), free: Math.floor((bavail * bsize) / MIB) };
}

export const filePools = (host: HostBasics, type: FileVolume["type"]): Promise<Pool>[] =>
  foldersOf(host, type).map(async ({ path, kept_in }) => ({ type, name: path, ...(await spaceAt(kept_in)) }));

/** `used` counts what its files may grow to. */
export async function describeFolder(host: HostBasics, folder: FileVolume): Promise<StorageUnit> {
  const { local } = await locate(host, folder);
  const names = (await readdir(local, { recursive: true }).catch(ifAbsent)) ?? [];
  const found = await Promise.all(names.map((name) => lstat(join(local, name)).catch(ifAbsent)));
  const bytes = found.reduce((sum, each) => sum + (each?.isFile() ? each.size : 0), 0);
  const { total, free } = await spaceAt(local);
  return { name: folder.path, size: total, used: Math.ceil(bytes / MIB), free, allocatable: true };
}
