/** What the rest of the Worker may use of backups. */
import { Database } from "../db/database.ts";
import type { Env } from "../env.ts";
import { keptPrefix, openBackups } from "./store.ts";

/** The only way to delete from R2, which has no snapshots: a backup that is being read gets a copy first. */
export async function deleteBlobs(env: Env, keys: string[]): Promise<void> {
  if (keys.length === 0) return;
  for (const backup of await new Database(env.DB).get(openBackups())) {
    for (const key of keys) {
      const found = await env.BLOBS.get(key);
      const customMetadata = found?.customMetadata ?? {};
      if (found) await env.BLOBS.put(keptPrefix(backup) + key, await found.arrayBuffer(), { customMetadata });
    }
  }
  await env.BLOBS.delete(keys);
}
