/** Finds Ganeti's OS definitions: folders of scripts, on a search path. */
import { constants } from "node:fs";
import { readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { builtInDefinition, type OsDefinition, splitOsName } from "../../../src/bridges/protocol/os.ts";
import { errorCode } from "../../error-text.ts";
import { CommandFailure } from "../../handler.ts";
import type { HostBasics } from "../host.ts";

export const API_VERSIONS = [10, 15, 20];

const unusable = (problem: string) => new CommandFailure("failed", problem);

const exists = (path: string) => stat(path).catch(() => undefined);

async function requireFile(folder: string, name: string, mode = 0): Promise<string> {
  const path = join(folder, name);
  const file = `File '${name}' under path '${folder}'`;
  const found = await stat(path).catch((error) => {
    throw unusable(`${file} is missing (${errorCode(error)})`);
  });
  if (!found.isFile()) throw unusable(`${file} is not a regular file`);
  if ((found.mode & mode) !== mode) throw unusable(`${file} is not executable`);
  return path;
}

/** Without blank lines and comments. */
async function readList(folder: string, name: string): Promise<string[]> {
  const text = await readFile(await requireFile(folder, name), "utf8").catch((error) => {
    if (error instanceof CommandFailure) throw error;
    throw unusable(`File '${name}' under path '${folder}' cannot be read (${errorCode(error)})`);
  });
  if (text.includes("\0")) throw unusable(`File '${name}' under path '${folder}' is not UTF-8 text`);
  return text
    .split(/[\r\n]/)
    .map((line) => line.trim())
    .filter((line) => line !== "" && !line.startsWith("#"));
}

async function readDefinition(name: string, path: string): Promise<OsDefinition> {
  const versions = await readList(path, "ganeti_api_version");
  const apiVersions = versions.filter((line) => /^\d{1,9}$/.test(line)).map(Number);
  if (apiVersions.length < versions.length || !apiVersions.some((each) => API_VERSIONS.includes(each)))
    throw unusable(
      `API version mismatch for path '${path}': found [${versions.join(", ")}], want one of ${API_VERSIONS.join(", ")}.`,
    );
  const has = (file: string) => exists(join(path, file));
  if (!(await has("create")) && (await has("create_untrusted")))
    throw unusable(`The OS under path '${path}' has only create_untrusted, which needs a helper VM`);
  const newest = Math.max(...apiVersions);
  for (const script of ["create", "export", "import", "rename", ...(newest >= 20 ? ["verify"] : [])])
    await requireFile(path, script, constants.S_IXUSR);
  const variants = newest >= 15 && (await has("variants.list")) ? await readList(path, "variants.list") : [];
  const parameters = (newest >= 20 ? await readList(path, "parameters.list") : []).map(
    (line): [string, string] => [line.replace(/\s.*/s, ""), line.replace(/^\S+\s*/, "")],
  );
  return { name, path, variants, parameters, apiVersions };
}

async function lookUp({ config }: HostBasics, name: string): Promise<OsDefinition | undefined> {
  if (config.built_in_oses.some((each) => each === name)) return builtInDefinition(name);
  if (!/^[^./][^/]*$/.test(name)) return undefined;
  for (const path of config.os_search_path.map((folder) => join(folder, name))) {
    if (!(await exists(path))?.isDirectory()) continue;
    return readDefinition(name, path).catch((error) => {
      if (!(error instanceof CommandFailure)) throw error;
      return { name, path, problem: error.message, variants: [], parameters: [], apiVersions: [] };
    });
  }
  return undefined;
}

/** Read anew each time, so that a definition works as soon as it is installed. */
export async function findOs(host: HostBasics, os: string): Promise<OsDefinition> {
  const { name } = splitOsName(os);
  const found = await lookUp(host, name);
  if (found && !found.problem) return found;
  throw unusable(found?.problem ?? `Directory for OS ${name} not found in search path`);
}

export async function listOses(host: HostBasics): Promise<OsDefinition[]> {
  const { built_in_oses, os_search_path } = host.config;
  const listed = await Promise.all(os_search_path.map((folder) => readdir(folder).catch(() => [])));
  const names = [...new Set([...built_in_oses, ...listed.flat()])].sort();
  return (await Promise.all(names.map((name) => lookUp(host, name)))).flatMap((found) => found ?? []);
}
