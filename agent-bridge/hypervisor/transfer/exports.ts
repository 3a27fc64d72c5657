/** The export folder, which has a folder of dumps and a config.ini for each exported instance. */
import { mkdir, open, readdir, readFile, realpath, rename, rm, stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { isWithin } from "../../../src/bridges/protocol/disks.ts";
import { replaceFile, syncPath } from "../../durable-file.ts";
import { errorCode } from "../../error-text.ts";
import { CommandFailure, type Run } from "../../handler.ts";
import type { HostBasics } from "../host.ts";
import { GANETI_EXPORT_DIR } from "../os/config.ts";
import { type Data, writeData } from "../os/raw-data.ts";

const CONFIG_FILE = "config.ini";
const MAX_CONFIG_BYTES = 700 * 1024;

const topOf = ({ config }: HostBasics) => resolve(config.export_dir);

/** No instance's name begins with a dot. */
const draftOf = (host: HostBasics, instance: string) => join(topOf(host), `.new-${instance}`);

const explained = (host: HostBasics) => (error: unknown) => {
  if (!(error instanceof Error && "syscall" in error)) throw error;
  const advice = "Check export_dir in the bridge's config.";
  throw new CommandFailure("failed", `Can't use ${topOf(host)} (${errorCode(error)}). ${advice}`);
};

/** The real path of a file of an export, if it is there. Ganeti's own export folder stands for this host's. */
export async function exportedFile(host: HostBasics, given: string): Promise<string | undefined> {
  const top = topOf(host);
  const prefix = [top, GANETI_EXPORT_DIR].find((folder) => isWithin(folder, given));
  const path = prefix ? join(top, given.slice(prefix.length)) : resolve(top, given);
  const outside = new CommandFailure("refused", `'${given}' is not under the exports directory '${top}'`);
  if (given.includes("\0") || !isWithin(top, path)) throw outside;
  const real = await realpath(path).catch((error) =>
    ["ENOENT", "ENOTDIR", "ENAMETOOLONG"].includes(errorCode(error)) ? undefined : explained(host)(error),
  );
  if (real && !isWithin(await realpath(top), real)) throw outside;
  return real && (await stat(real)).isFile() ? real : undefined;
}

const isThere = (path: string) => stat(path).then(Boolean, () => false);

export async function listExports(host: HostBasics): Promise<string[]> {
  const top = topOf(host);
  const names = (await isThere(top)) ? await readdir(top).catch(explained(host)) : [];
  const finished = await Promise.all(names.map((name) => isThere(join(top, name, CONFIG_FILE))));
  return names.filter((name, index) => finished[index] && !name.startsWith(".")).sort();
}

export async function readExport(host: HostBasics, path: string): Promise<{ config: string } | null> {
  const file = await exportedFile(host, `${path}/${CONFIG_FILE}`);
  if (!file) return null;
  if ((await stat(file)).size > MAX_CONFIG_BYTES)
    throw new CommandFailure("refused", `${file} has more than ${MAX_CONFIG_BYTES} bytes`);
  const bytes = await readFile(file).catch(explained(host));
  try {
    return { config: new TextDecoder("utf-8", { fatal: true }).decode(bytes) };
  } catch {
    throw new CommandFailure("refused", `${file} is not UTF-8 text`);
  }
}

async function makeDraft(host: HostBasics, instance: string): Promise<string> {
  const draft = draftOf(host, instance);
  await mkdir(draft, { recursive: true, mode: 0o750 }).catch(explained(host));
  return draft;
}

export async function writeDump(host: HostBasics, instance: string, name: string, data: Data): Promise<void> {
  const dump = await open(join(await makeDraft(host, instance), name), "w", 0o600).catch(explained(host));
  try {
    await dump.truncate(await writeData(dump, data));
    await dump.sync();
  } catch (error) {
    explained(host)(error);
  } finally {
    await dump.close();
  }
}

const removeTree = (host: HostBasics, path: string) =>
  rm(path, { recursive: true, force: true }).catch(explained(host));

/** The last export stays whole until the new one is. */
export async function finishExport(
  host: HostBasics,
  { instance, name, config }: { instance: string; name: string; config: string },
  run: Run,
): Promise<void> {
  const top = topOf(host);
  const [draft, final, old] = [draftOf(host, instance), join(top, name), join(top, `.old-${instance}`)];
  if (!run.resumed?.isWhole) {
    await replaceFile(join(await makeDraft(host, instance), CONFIG_FILE), config).catch(explained(host));
    await removeTree(host, old);
    await run.checkpoint({ isWhole: true });
  }
  if (await isThere(draft)) {
    if (await isThere(final)) await rename(final, old).catch(explained(host));
    await rename(draft, final).catch(explained(host));
  }
  await syncPath(top);
  await removeTree(host, old);
}

export const discardDraft = (host: HostBasics, instance: string) => removeTree(host, draftOf(host, instance));

export const removeExport = (host: HostBasics, name: string) => removeTree(host, join(topOf(host), name));
