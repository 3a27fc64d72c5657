/** The bridge's metrics, in prom-client. The library is loaded only by a bridge that serves them. */
import { ovnCommands } from "../../src/bridges/protocol/ovn.ts";
import { VERSION } from "../hello.ts";
import type { CacheFigures } from "../images/cache.ts";
import type { Status } from "../ovn/status.ts";
import type { Meter } from "./meter.ts";

const OVN_STATES = ovnCommands["ovn.status"].result.entries.state.options;
const COMMAND_BUCKETS = [0.01, 0.1, 0.5, 2, 5, 15, 60, 300, 1800, 14_400];
const BMC_BUCKETS = [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];
const ROUND_BUCKETS = [0.1, 1, 5, 15, 30, 60, 120, 300];
/** prom-client's gauges with a counter's name, which promtool rejects. Each has a twin without the suffix. */
const MISNAMED = ["handles", "requests", "resources"].map((kind) => `nodejs_active_${kind}_total`);

const CACHE_METRICS: [figure: keyof CacheFigures, name: string, help: string][] = [
  ["files", "files", "Files in the image cache."],
  ["bytes", "bytes", "Space that the image cache takes, with what running downloads have reserved."],
  ["limitBytes", "limit_bytes", "Space that the image cache may take."],
  ["hits", "hits_total", "Times that a wanted file was in the image cache."],
  ["downloads", "downloads_total", "Files downloaded into the image cache."],
  ["downloadedBytes", "downloaded_bytes_total", "Size of the files downloaded into the image cache."],
  ["evictions", "evictions_total", "Files removed from the image cache to make room."],
];

const OVN_METRICS: [figure: "sequence" | "pendingRows" | "repairs", name: string, help: string][] = [
  ["sequence", "position", "The id of the last event with which OVN was in step."],
  ["pendingRows", "pending_rows", "Rows of OVN that differ from the record."],
  ["repairs", "repairs_total", "Rows of OVN that had drifted, and were put right."],
];

export async function createPrometheusMeter() {
  const { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } = await import("prom-client");
  const registry = new Registry();
  collectDefaultMetrics({ register: registry });
  for (const name of MISNAMED) registry.removeSingleMetric(name);

  const named = (name: string, help: string, ...labelNames: string[]) => ({
    name: `rackwire_bridge_${name}`,
    help,
    labelNames,
    registers: [registry],
  });
  const timed = (buckets: number[], ...naming: Parameters<typeof named>) =>
    new Histogram({ ...named(...naming), buckets });
  /** For a figure that a part keeps itself. */
  const copied = (...naming: Parameters<typeof named>) =>
    naming[0].endsWith("_total") ? new Counter(named(...naming)) : new Gauge(named(...naming));

  new Gauge(named("build_info", "The bridge's release.", "version")).set({ version: VERSION }, 1);
  const up = new Gauge(named("tunnel_up", "Whether the tunnel to the control plane is up."));
  const reconnects = new Counter(named("tunnel_reconnects_total", "Times that the tunnel came up again."));
  const failures = new Counter(
    named("tunnel_failures_total", "Connections that ended or could not be made."),
  );
  const commands = timed(
    COMMAND_BUCKETS,
    "command_duration_seconds",
    "Time that a command ran.",
    "command",
    "outcome",
  );
  const requests = timed(
    BMC_BUCKETS,
    "bmc_request_duration_seconds",
    "Time that a BMC took.",
    "protocol",
    "outcome",
  );
  const rounds = timed(ROUND_BUCKETS, "power_sync_duration_seconds", "Time that a round of power sync took.");
  const polled = new Gauge(named("power_sync_nodes", "Nodes in the last round of power sync."));
  const cacheMetrics = CACHE_METRICS.map(([figure, name, help]) => ({
    figure,
    metric: copied(`image_cache_${name}`, help, "cache"),
  }));
  const caches: [name: string, cache: { figures: CacheFigures }][] = [];
  let readOvn = () => {};
  let wasUp = false;

  const meter: Meter = {
    tunnel(state) {
      up.set(Number(state === "up"));
      if (state === "down") failures.inc();
      else if (wasUp) reconnects.inc();
      wasUp ||= state === "up";
    },
    command: (command, outcome, seconds) => commands.observe({ command, outcome }, seconds),
    bmcRequest: ({ protocol, outcome, startedAt }) =>
      requests.observe({ protocol, outcome }, (performance.now() - startedAt) / 1000),
    powerSync(nodes, seconds) {
      polled.set(nodes);
      rounds.observe(seconds);
    },
    watchCache: (name, cache) => void caches.push([name, cache]),
    watchOvn(ovn: { status(): Status }) {
      const states = new Gauge(named("ovn_state", "1 for the state that the sync with OVN is in.", "state"));
      const metrics = OVN_METRICS.map(([figure, name, help]) => ({
        figure,
        metric: copied(`ovn_${name}`, help),
      }));
      readOvn = () => {
        const status = ovn.status();
        for (const state of OVN_STATES) states.set({ state }, Number(state === status.state));
        for (const { figure, metric } of metrics) {
          metric.reset();
          metric.inc(status[figure]);
        }
      };
    },
  };

  function scrape(): Promise<string> {
    readOvn();
    for (const { figure, metric } of cacheMetrics) {
      metric.reset();
      for (const [cache, { figures }] of caches) metric.inc({ cache }, figures[figure]);
    }
    return registry.metrics();
  }

  return { meter, scrape, contentType: registry.contentType };
}
