/** Reads `wrangler.toml` into miniflare's options, so that a local start has the bindings that a deployment has. */
import { readFile } from "node:fs/promises";
import { parse } from "smol-toml";
import * as v from "valibot";

const configSchema = v.object({
  name: v.string(),
  compatibility_date: v.string(),
  compatibility_flags: v.optional(v.array(v.string())),
  d1_databases: v.tuple([v.object({ binding: v.string(), migrations_dir: v.string() })]),
  assets: v.object({ binding: v.string() }),
  r2_buckets: v.array(v.object({ binding: v.string() })),
  durable_objects: v.object({ bindings: v.array(v.object({ name: v.string(), class_name: v.string() })) }),
});

export async function readBindings(path: string) {
  const config = v.parse(configSchema, parse(await readFile(path, "utf8")));
  const [database] = config.d1_databases;
  const objects = config.durable_objects.bindings.map(
    ({ name, class_name }) => [name, { className: class_name, useSQLite: true }] as const,
  );
  return {
    database,
    assets: config.assets,
    // Local data is filed under the bindings' names, which stay the same when Cloudflare ids are added.
    options: {
      name: config.name,
      compatibilityDate: config.compatibility_date,
      compatibilityFlags: config.compatibility_flags,
      d1Databases: [database.binding],
      r2Buckets: config.r2_buckets.map((bucket) => bucket.binding),
      durableObjects: Object.fromEntries(objects),
    },
  };
}
