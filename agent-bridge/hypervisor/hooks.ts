/** A host that came from Ganeti may count on its hooks, so it is told that they no longer run. */
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Log } from "../log.ts";

const isExecutable = (path: string) =>
  stat(path).then(
    (found) => found.isFile() && (found.mode & 0o111) !== 0,
    () => false,
  );

export async function warnOfHooks(log: Log, folder = "/etc/ganeti/hooks"): Promise<void> {
  const names = await readdir(folder, { recursive: true }).catch(() => []);
  const hooks = names.filter((name) => /^[^/]+\.d\/[^/]+$/.test(name));
  if ((await Promise.all(hooks.map((name) => isExecutable(join(folder, name))))).includes(true))
    log.warn(`Rackwire does not run Ganeti's hooks: ${folder} is not used. Follow the change log instead.`);
}
