/** The real Worker, counting what Cloudflare would bill. Locally every object shares this module's state. */
import worker, * as real from "../../src/worker.ts";

const counts = {
  requests: 0,
  objectRequests: 0,
  objectSeconds: 0,
  objectWrites: 0,
  rowsRead: 0,
  rowsWritten: 0,
  blobWrites: 0,
  blobReads: 0,
};
/** Rows read, by the start of the statement. */
const reads = {};

const counting =
  (name, target, method) =>
  (...args) => {
    counts[name]++;
    return method.apply(target, args);
  };

const metered = (env) => ({
  ...env,
  DB: {
    prepare: (sql) => ({ bind: (...values) => ({ sql, statement: env.DB.prepare(sql).bind(...values) }) }),
    async batch(bound) {
      const results = await env.DB.batch(bound.map(({ statement }) => statement));
      for (const [at, { meta }] of results.entries()) {
        counts.rowsRead += meta.rows_read;
        counts.rowsWritten += meta.rows_written;
        const key = bound[at].sql.replace(/\s+/g, " ").slice(0, 200);
        reads[key] = (reads[key] ?? 0) + meta.rows_read;
      }
      return results;
    },
  },
  BLOBS: {
    put: counting("blobWrites", env.BLOBS, env.BLOBS.put),
    list: counting("blobWrites", env.BLOBS, env.BLOBS.list),
    get: counting("blobReads", env.BLOBS, env.BLOBS.get),
    head: counting("blobReads", env.BLOBS, env.BLOBS.head),
    delete: (keys) => env.BLOBS.delete(keys),
  },
});

const clocks = new WeakMap();

/** An object is billed for as long as anything runs in it, however much that is. */
function whileAwake(clock, work) {
  if (clock.running++ === 0) clock.since = Date.now();
  const end = () => {
    if (--clock.running === 0) counts.objectSeconds += (Date.now() - clock.since) / 1000;
  };
  Promise.resolve(work).then(end, end);
  return work;
}

function meteredClass(Class, entries = Object.getOwnPropertyNames(Class.prototype)) {
  class Metered extends Class {
    constructor(ctx, env) {
      const clock = { running: 0, since: 0, depth: 0 };
      const { storage, waitUntil } = ctx;
      for (const name of ["put", "delete", "setAlarm", "deleteAlarm"])
        storage[name] = counting("objectWrites", storage, storage[name]);
      for (const name of ["put", "delete"])
        storage.kv[name] = counting("objectWrites", storage.kv, storage.kv[name]);
      ctx.waitUntil = (work) => waitUntil.call(ctx, whileAwake(clock, work));
      super(ctx, metered(env));
      clocks.set(this, clock);
    }
  }
  for (const name of entries.filter((each) => each !== "constructor")) {
    Metered.prototype[name] = function (...args) {
      const clock = clocks.get(this);
      // A call from the object itself is free. One that follows an await is counted all the same.
      if (clock.depth++ === 0) counts.objectRequests += name === "webSocketMessage" ? 1 / 20 : 1;
      try {
        return whileAwake(clock, Class.prototype[name].apply(this, args));
      } finally {
        clock.depth--;
      }
    };
  }
  return Metered;
}

export const BridgeObject = meteredClass(real.BridgeObject);
export const ClusterObject = meteredClass(real.ClusterObject);
export const FeedObject = meteredClass(real.FeedObject);
export const MetricsObject = meteredClass(real.MetricsObject);
export const NetworkObject = meteredClass(real.NetworkObject);
export const NodeObject = meteredClass(real.NodeObject);
export const WebhookObject = meteredClass(real.WebhookObject);
export const SignInThrottle = meteredClass(real.SignInThrottle, ["fetch"]);

/** Copies the node `model`, and a port, until there are so many nodes. */
async function fill({ DB }, size) {
  const run = async (sql) => (await DB.batch([DB.prepare(sql).bind()]))[0];
  const copy = async (table, source, values) => {
    const { results } = await run(`pragma table_info(${table})`);
    const columns = results.map(({ name }) => name).filter((name) => name !== "id");
    const picked = columns.map((name) => values[name] ?? `model."${name}"`);
    return run(
      `with recursive n(i) as (select count(*) from ${table} union all select i + 1 from n where i + 1 < ${size})
       insert into ${table} (${columns.map((name) => `"${name}"`)}) select ${picked} from n, (${source}) model`,
    );
  };
  const uuid = "printf('00000000-0000-4000-8000-%012d', i)";
  const model = "select * from nodes where name = 'model'";
  await copy("nodes", model, { uuid, name: "'copy-' || i", provision_state: "'active'" });
  const address = "printf('02:00:00:00:%02x:%02x', i / 256, i % 256)";
  await copy("ports", "select * from ports limit 1", { uuid, node_uuid: uuid, address });
}

export default {
  async fetch(request, env, lifetime) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname === "/meter") return Response.json({ counts, reads });
    if (pathname === "/meter/fill")
      return fill(env, Number(searchParams.get("size"))).then(() => Response.json({}));
    counts.requests++;
    return worker.fetch(request, metered(env), lifetime);
  },
};
