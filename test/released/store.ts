/** The D1 database and the R2 bucket of a state folder, while no Rackwire runs on it. */
import { join } from "node:path";
import { Miniflare } from "miniflare";

/** One call for each batch. Miniflare's own proxy makes several for each statement, which is far slower. */
const RELAY = `export default {
  fetch: async (request, { DB }) =>
    Response.json(await DB.batch((await request.json()).map(([text, ...values]) => DB.prepare(text).bind(...values)))),
}`;

export async function withStore(state, use) {
  const runtime = new Miniflare({
    modules: true,
    script: RELAY,
    d1Databases: ["DB"],
    r2Buckets: ["BLOBS"],
    defaultPersistRoot: join(state, "data"),
    cf: false,
  });
  const batch = async (statements) =>
    (
      await runtime.dispatchFetch("http://relay/", { method: "POST", body: JSON.stringify(statements) })
    ).json();
  try {
    return await use({ prepare: (text) => [text], batch }, await runtime.getR2Bucket("BLOBS"));
  } finally {
    await runtime.dispose();
  }
}
