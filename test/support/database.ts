/** A real, migrated D1 database in workerd, for tests of the code that sits directly on it. */
import { Miniflare } from "miniflare";
import { afterAll, beforeAll } from "vitest";
import { migrate } from "../../cli/serve/migrate.ts";
import { createContext } from "../../src/context.ts";

export const FEED = { getByName: () => ({ nudge: async () => {} }) };

export function useDatabase() {
  let runtime;
  const handle = {
    d1: undefined,
    /** `batch` stands between the code and D1, to inject faults. */
    context: (batch = (statements) => handle.d1.batch(statements)) =>
      createContext({ DB: { prepare: (text) => handle.d1.prepare(text), batch }, FEED }, { waitUntil() {} }),
    rows: async (text) => (await handle.d1.prepare(text).all()).results,
  };
  beforeAll(async () => {
    runtime = new Miniflare({ modules: true, script: "export default {}", d1Databases: ["DB"], cf: false });
    handle.d1 = await runtime.getD1Database("DB");
    await migrate(handle.d1, "migrations");
  });
  afterAll(() => runtime.dispose());
  return handle;
}
