/** What each of the benchmark's workloads asks of D1. On Cloudflare, round trips are the latency and rows the bill. */
import { BAREMETAL_HEADERS, baremetalWorkloads } from "../bench/originals/baremetal-workloads.ts";
import { Client } from "../bench/originals/client.ts";
import { clusterWorkloads } from "../bench/originals/cluster-workloads.ts";
import { networkWorkloads } from "../bench/originals/network-workloads.ts";
import { ADMIN, SYSTEM, signIn } from "../support/identity.ts";
import { buildWithWorker } from "../support/other-worker.ts";
import { Rackwire } from "../support/rackwire.ts";

/** An isolate now and then reads its settings again. The least of a few runs leaves that out. */
const RUNS = 4;
const COUNTS = ["roundTrips", "queries", "rowsRead", "rowsWritten"];

/** A client's own polls, while it waits for work to end, depend on the clock. */
class PollsUnwatched extends Client {
  send(method, path, body) {
    return super.send(method, method === "GET" ? `/watch/not${path}` : path, body);
  }
}

/** By each workload's name. A list has just the few rows that the earlier workloads have made. */
export async function countRoundTrips() {
  const worker = await buildWithWorker("test/scale/watched-worker.ts");
  const rackwire = new Rackwire();
  rackwire.buildDirectory = worker.directory;
  try {
    await rackwire.start();
    const headers = { ...BAREMETAL_HEADERS, ...(await signIn(rackwire, ADMIN, SYSTEM)) };
    const [plain, waiting] = [Client, PollsUnwatched].map((Kind) => new Kind(rackwire.url, headers));
    const seen = () => plain.json("POST", "/watch/seen?requests-only");
    const counted = {};
    const kept = {};
    for (const { name, before, run, polls, repeats } of [
      ...baremetalWorkloads,
      ...networkWorkloads,
      ...clusterWorkloads,
    ]) {
      if (repeats) continue;
      await before?.(plain, kept);
      const runs = [];
      for (let at = 0; at < RUNS; at++) {
        await seen();
        await run(polls ? waiting : plain, kept, at);
        runs.push(await seen());
      }
      counted[name] = COUNTS.map((count) => Math.min(...runs.map((each) => each[count])));
    }
    return counted;
  } finally {
    await rackwire.stop();
    worker.remove();
  }
}
