import { join } from "node:path";
import { Miniflare } from "miniflare";

/** Kills the instance, runs statements on its database, and starts it again. */
export async function restartAfter(rackwire, ...statements) {
  await rackwire.kill();
  const runtime = new Miniflare({
    modules: true,
    script: "export default {}",
    d1Databases: ["DB"],
    defaultPersistRoot: join(rackwire.state, "data"),
    cf: false,
  });
  try {
    const d1 = await runtime.getD1Database("DB");
    await d1.batch(statements.map((statement) => d1.prepare(statement)));
  } finally {
    await runtime.dispose();
  }
  await rackwire.start();
}
