/** A real, migrated D1 database in workerd, for tests of the code that sits directly on it. */
import { Miniflare } from "miniflare";
import { afterAll, beforeAll } from "vitest";
import { migrate } from "../../cli/serve/migrate.ts";
import { createContext } from "../../src/context.ts";

export const FEED = { getByName: () => ({ nudge: async () => {} }) };

export const RELAY = `export default {
  async fetch(request, { DB }) {
    const statements = (await request.json()).map(({ text, values }) => DB.prepare(text).bind(...values));
    return DB.batch(statements).then(
      (results) => Response.json(results),
      (error) => new Response(error.message, { status: 400 }),
    );
  },
};`;

/** Miniflare's own proxy blocks at each `prepare` and `bind`, and loses its place on a busy machine. */
export function relayedTo(runtime) {
  async function batch(statements) {
    const response = await runtime.dispatchFetch("http://d1/", {
      method: "POST",
      body: JSON.stringify(statements),
    });
    if (!response.ok) throw new Error(await response.text());
    return response.json();
  }
  const statement = (text, values) => ({
    text,
    values,
    bind: (...bound) => statement(text, bound),
    all: async () => (await batch([{ text, values }]))[0],
  });
  return { batch, prepare: (text) => statement(text, []) };
}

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
    runtime = new Miniflare({ modules: true, script: RELAY, d1Databases: ["DB"], cf: false });
    handle.d1 = relayedTo(runtime);
    await migrate(handle.d1, "migrations");
  });
  afterAll(() => runtime.dispose());
  return handle;
}
