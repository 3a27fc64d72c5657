/** The real Worker, noting the statements that it sends. Locally every object shares this module's state. */
import worker, * as real from "../../src/worker.ts";

const QUIET_MS = 3;

/** Each statement's costliest run, and the sums of all. */
const nothingYet = () => ({
  statements: new Map(),
  roundTrips: 0,
  batches: 0,
  queries: 0,
  rowsRead: 0,
  rowsWritten: 0,
});
let seen = nothingYet();

function note({ sql, values }, { rows_read: rows, rows_written }) {
  seen.queries++;
  seen.rowsRead += rows;
  seen.rowsWritten += rows_written;
  if (rows >= (seen.statements.get(sql)?.rows ?? 0)) seen.statements.set(sql, { sql, values, rows });
}

const watched = (env, isBackground) => ({
  ...env,
  DB: {
    prepare: (sql) => ({ bind: (...values) => ({ sql, values }) }),
    async batch(bound) {
      const results = await run(env, bound);
      seen.batches++;
      if (isBackground && isRequestsOnly) return results;
      seen.roundTrips++;
      for (const [at, { meta }] of results.entries()) note(bound[at], meta);
      return results;
    },
  },
});

const run = ({ DB }, bound) => DB.batch(bound.map(({ sql, values = [] }) => DB.prepare(sql).bind(...values)));

/** Leaves out what Feed, the bridges and their objects do at times of their own. */
let isRequestsOnly = false;

const watchedClass = (Class, isBackground = false) =>
  class extends Class {
    constructor(ctx, env) {
      super(ctx, watched(env, isBackground));
    }
  };

export const BridgeObject = watchedClass(real.BridgeObject, true);
export const ClusterObject = watchedClass(real.ClusterObject);
export const FeedObject = watchedClass(real.FeedObject, true);
export const MetricsObject = watchedClass(real.MetricsObject);
export const NetworkObject = watchedClass(real.NetworkObject);
export const NodeObject = watchedClass(real.NodeObject);
export const WebhookObject = watchedClass(real.WebhookObject);
export const { SignInThrottle } = real;

/** Gives what was seen, once all that a request left running has ended. */
async function endWatch() {
  for (let queries; queries !== seen.queries; await scheduler.wait(QUIET_MS)) ({ queries } = seen);
  const all = { ...seen, statements: [...seen.statements.values()] };
  seen = nothingYet();
  return all;
}

export default {
  async fetch(request, env, lifetime) {
    const { pathname, search } = new URL(request.url);
    if (pathname === "/watch/seen") {
      isRequestsOnly = search === "?requests-only";
      return Response.json(await endWatch());
    }
    if (pathname.startsWith("/watch/not/"))
      return worker.fetch(new Request(request.url.replace("/watch/not", ""), request), env, lifetime);
    if (pathname === "/watch/sql") {
      const failed = (error) => new Response(String(error), { status: 400 });
      return run(env, await request.json()).then((results) => Response.json(results), failed);
    }
    // A real bridge calls at times of its own. The tests make the same calls, at known ones.
    if (request.headers.get("User-Agent") === "rackwire-bridge") return worker.fetch(request, env, lifetime);
    // Copied hosts have no socket, so a sweep would record them as gone. Only the test's own is let through.
    if (pathname === "/rackwire/v1/sweep" && !search) return Response.json({});
    return worker.fetch(request, watched(env, pathname.includes("/uplink/")), lifetime);
  },
};
