/** The real Worker, with a database that fails to order. Locally every object shares this module's state. */
import worker, * as real from "../../../src/worker.ts";
import { ORDER_PATH, TRAP_MS } from "./traps.ts";

export * from "../../../src/worker.ts";

const WRITES = /\b(insert|update|delete)\s/i;

/** Each waits for a batch to strike. */
const orders = new Set();
/** A batch that is sent again has the same statements. */
const doomed = new WeakSet();

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

function take(moment, place) {
  const order = [...orders].find((each) => each.moment === moment && (each.place ?? place) === place);
  if (order && order.skips-- > 0) return undefined;
  orders.delete(order);
  return order;
}

async function strike(order, [first]) {
  if (order.delayMs) return sleep(order.delayMs);
  if (order.isLasting) doomed.add(first);
  throw new Error("D1_ERROR: Network connection lost.");
}

const faulty = (env, place) => ({
  ...env,
  DB: {
    prepare: (sql) => ({ bind: (...values) => ({ sql, statement: env.DB.prepare(sql).bind(...values) }) }),
    async batch(bound) {
      if (doomed.has(bound[0])) return strike({}, bound);
      const isWrite = bound.some(({ sql }) => WRITES.test(sql));
      const before = take(isWrite ? "before commit" : "read", place);
      if (before) await strike(before, bound);
      const results = await env.DB.batch(bound.map(({ statement }) => statement));
      const after = isWrite && take("after commit", place);
      if (after) await strike(after, bound);
      return results;
    },
  },
});

const faultyClass = (Class, place) =>
  class extends Class {
    constructor(ctx, env) {
      super(ctx, faulty(env, place));
    }
  };

export const BridgeObject = faultyClass(real.BridgeObject, "bridge");
export const ClusterObject = faultyClass(real.ClusterObject, "cluster");
export const FeedObject = faultyClass(real.FeedObject, "feed");
export const NetworkObject = faultyClass(real.NetworkObject, "network");
export const NodeObject = faultyClass(real.NodeObject, "node");

/** Whether the order struck. It polls, since the runtime does not let one request await another's promise. */
async function obey(order) {
  orders.add(order);
  for (const deadline = Date.now() + TRAP_MS; orders.has(order) && Date.now() < deadline; ) await sleep(20);
  return !orders.delete(order);
}

export default {
  ...worker,
  async fetch(request, env, lifetime) {
    const { pathname } = new URL(request.url);
    if (pathname === ORDER_PATH) return Response.json(await obey(await request.json()));
    return worker.fetch(request, faulty(env, pathname.includes("/uplink/") ? "uplink" : "worker"), lifetime);
  },
};
