/** The network API's rules run in this process, on a real D1, so that a test can step in between two queries. */
import { Miniflare } from "miniflare";
import { afterAll, beforeAll } from "vitest";
import { migrate } from "../../cli/serve/migrate.ts";
import { createContext } from "../../src/context.ts";
import { ownSession, runLocked } from "../../src/network/dispatch.ts";
import { FEED } from "./database.ts";

const ADMIN = { userId: "admin", projectId: "admin", credentials: "unrestricted" };

/** One call for each batch. Miniflare's own proxy makes several for each statement, which is far slower. */
const RELAY = `export default {
  fetch: async (request, { DB }) =>
    DB.batch((await request.json()).map(({ text, values = [] }) => DB.prepare(text).bind(...values))).then(
      (results) => Response.json(results),
      (error) => new Response(String(error), { status: 500 }),
    ),
}`;

export function useNetworkInProcess() {
  let runtime;
  const d1 = {
    prepare: (text) => ({ text, bind: (...values) => ({ text, values }) }),
    async batch(statements) {
      const answer = await runtime.dispatchFetch("http://relay/", {
        method: "POST",
        body: JSON.stringify(statements),
      });
      if (!answer.ok) throw new Error(await answer.text());
      return answer.json();
    },
  };
  beforeAll(() => {
    runtime = new Miniflare({ modules: true, script: RELAY, d1Databases: ["DB"], cf: false });
    return migrate(d1, "migrations");
  });
  afterAll(() => runtime.dispose());

  /** `beforeQuery` gets the number of each round trip, from 0. */
  function context(beforeQuery = async (_count) => {}) {
    let count = 0;
    const batch = (statements) => beforeQuery(count++).then(() => d1.batch(statements));
    return createContext({ DB: { ...d1, batch }, FEED }, { waitUntil() {} });
  }

  /** `path` is the route's, as in `/ports/:id`. Gives what is under the answer's first key, or throws. */
  async function call(method, path, body, { id = "", caller = ADMIN, beforeQuery = undefined } = {}) {
    const own = context(beforeQuery);
    const request = {
      method,
      path,
      body,
      caller,
      origin: own,
      url: "http://test/",
      params: { id },
      ifMatch: null,
    };
    const answer = await runLocked(own, request);
    return Object.values(JSON.parse(answer.body || "{}"))[0];
  }

  return {
    context,
    call,
    session: () => ownSession(context()),
    rows: async (text) => (await d1.batch([{ text }]))[0].results,
  };
}

/**
 * Runs `round` once for each point between a request's queries. It gets a function that turns a rival into the
 * request's `beforeQuery`.
 */
export async function atEveryPoint(round) {
  for (let at = 0, isRaced = true; isRaced; at++) {
    isRaced = false;
    await round((rival) => async (count) => {
      if (count !== at) return;
      isRaced = true;
      await rival();
    });
  }
}
