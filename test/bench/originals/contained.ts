/** One comparison, as the first process of namespaces of its own. It leaves its figures in `figures.json`. */
import { readdirSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { startOvn } from "../../conformance/ovn.ts";
import { Sandbox } from "../../conformance/sandbox.ts";
import { serve, startRackwire } from "./rackwire.ts";
import { time } from "./timing.ts";

const OUR_NORTHBOUND_PORT = 16_641;
const IDLE_MS = 10_000;
/** For one server's background work to end before the other is timed. */
const SETTLE_MS = 1000;
const STARTS = 3;

const processes = () => readdirSync("/proc").filter((name) => /^\d+$/.test(name));

function pssMb(pid) {
  try {
    return Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1]) / 1024;
  } catch {
    // It has ended.
    return 0;
  }
}

/** The time from nothing to ready, and the memory of all the processes that this took, once they are idle. */
async function timeStart(start) {
  const earlier = processes();
  const began = performance.now();
  const server = await start();
  const seconds = (performance.now() - began) / 1000;
  await sleep(IDLE_MS);
  const own = processes().filter((pid) => !earlier.includes(pid));
  return { server, seconds, mb: own.reduce((sum, pid) => sum + pssMb(pid), 0) };
}

/** As `npm start` does it: the first start, with the demo rack. */
async function timeOurStarts(sandbox, programs) {
  const starts = [];
  for (let round = 0; round < STARTS; round++) {
    const { server: stop, ...figures } = await timeStart(() =>
      serve(sandbox, programs, `start-${round}`, []),
    );
    await stop();
    starts.push(figures);
  }
  return starts;
}

async function compare(sandbox, programs, original) {
  const { server: theirs, ...start } = await timeStart(() => original.start(sandbox));
  if (original.hasOvn) await startOvn(sandbox, "ovn", OUR_NORTHBOUND_PORT, []);
  const ours = await startRackwire(sandbox, programs, original, original.hasOvn && OUR_NORTHBOUND_PORT);
  const workloads = [];
  for (const workload of original.workloads) {
    const timed = [];
    for (const server of [theirs, ours]) {
      if (workload.authenticated) server.withToken ??= await server.authenticated();
      await sleep(SETTLE_MS);
      timed.push(await time(workload, server.withToken ?? server.client, server));
    }
    workloads.push(timed);
  }
  return { start, workloads };
}

if (process.pid !== 1) throw new Error("Start this with `npm run bench`, which gives it its namespaces.");
const { part, ...places } = JSON.parse(process.argv[2]);
const sandbox = new Sandbox(places);
const figures =
  part === "start"
    ? await timeOurStarts(sandbox, places.programs)
    : await compare(sandbox, places.programs, (await import(`./${part}.ts`)).default);
sandbox.write("figures.json", JSON.stringify(figures));
// Exiting ends the servers too.
process.exit();
