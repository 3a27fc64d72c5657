/** The network API's rules run in this process, on a real D1, so that a test can step in between two queries. */
import { ownSession, runLocked } from "../../src/network/dispatch.ts";
import { useDatabase } from "./database.ts";

const ADMIN = { userId: "admin", projectId: "admin", credentials: "unrestricted" };

export function useNetworkInProcess() {
  const database = useDatabase();

  /** `beforeQuery` gets the number of each round trip, from 0. */
  function context(beforeQuery = async (_count) => {}) {
    let count = 0;
    return database.context((statements) => beforeQuery(count++).then(() => database.d1.batch(statements)));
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
    rows: database.rows,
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
