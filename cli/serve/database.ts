/** What miniflare needs to run `src/local/database.ts` on the file in which it would keep D1. */
import { randomBytes } from "node:crypto";
import { mkdir, mkdtemp, rm, symlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import type { Miniflare } from "miniflare";
import * as v from "valibot";
import type { Migratable } from "./migrate.ts";

/** It names the folder and, with the object's name, the file. Both are stored formats. */
const UNIQUE_KEY = "miniflare-D1DatabaseObject";

export const DATABASE_OBJECT = {
  className: "LocalDatabase",
  useSQLite: true,
  unsafeUniqueKey: UNIQUE_KEY,
  unsafePreventEviction: true,
};

/** workerd wants the folders of all a Worker's objects in one place, and opens them as it starts. */
export async function linkObjectFolders(dataDirectory: string, otherKeys: string[]) {
  const directory = await mkdtemp(join(tmpdir(), "rackwire-objects-"));
  for (const folder of [join("d1", UNIQUE_KEY), ...otherKeys.map((key) => join("do", key))]) {
    await mkdir(join(dataDirectory, folder), { recursive: true });
    await symlink(resolve(dataDirectory, folder), join(directory, basename(folder)), "junction");
  }
  return { directory, remove: () => rm(directory, { recursive: true, force: true }) };
}

const MIGRATOR = `export default {
  async fetch(request, { TOKEN, LOCAL_DATABASE }) {
    if (request.headers.get("Authorization") !== TOKEN) return new Response(null, { status: 404 });
    return LOCAL_DATABASE.getByName("DB").runScripts(await request.json()).then(
      (results) => new Response(results),
      (error) => new Response(error.message, { status: 400 }),
    );
  },
};`;

const resultsSchema = v.array(v.object({ results: v.array(v.record(v.string(), v.unknown())) }));

/** A Worker for miniflare's own port, through which this process alone reaches the database. */
export function migrator(scriptName: string, compatibilityDate: string) {
  const token = randomBytes(32).toString("hex");
  const worker = {
    name: "migrator",
    compatibilityDate,
    modules: [{ type: "ESModule" as const, path: "migrator.js", contents: MIGRATOR }],
    bindings: { TOKEN: token },
    durableObjects: { LOCAL_DATABASE: { ...DATABASE_OBJECT, scriptName } },
  };
  const databaseIn = (runtime: Miniflare): Migratable<string> => ({
    prepare: (script) => script,
    async batch(scripts) {
      const request = { method: "POST", headers: { Authorization: token }, body: JSON.stringify(scripts) };
      const response = await runtime.dispatchFetch("http://migrator/", request);
      if (!response.ok) throw new Error(await response.text());
      return v.parse(resultsSchema, await response.json());
    },
  });
  return { worker, databaseIn };
}
