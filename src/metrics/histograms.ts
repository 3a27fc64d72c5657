/** What is timed as it happens. A series' counts are sums, so those of any isolates can be added up. */
import type { Family, Sample } from "./exposition.ts";

interface Histogram {
  help: string;
  labels: readonly string[];
  /** The upper bounds, in seconds. */
  buckets: readonly number[];
  /** Its count, offered as a counter too. */
  total?: { name: string; help: string };
}

const REQUEST_BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10];
/** Overwriting a disk takes hours. */
const WORK_BUCKETS = [0.1, 0.5, 2, 5, 15, 30, 60, 120, 300, 600, 1800, 3600, 14_400, 86_400];

export const histograms = {
  rackwire_http_request_duration_seconds: {
    help: "Time from a request's arrival to its response's headers.",
    labels: ["api", "route", "method", "status"],
    buckets: REQUEST_BUCKETS,
    total: { name: "rackwire_http_requests_total", help: "Requests answered." },
  },
  rackwire_node_step_duration_seconds: {
    help: "Time that a step of a bare metal node's work took, waits included.",
    labels: ["kind", "step", "outcome"],
    buckets: WORK_BUCKETS,
  },
  rackwire_cluster_step_duration_seconds: {
    help: "Time that a step of a cluster job took, waits included.",
    labels: ["opcode", "step", "outcome"],
    buckets: WORK_BUCKETS,
  },
  rackwire_cluster_job_duration_seconds: {
    help: "Time from a cluster job's submission to its end, by its first opcode.",
    labels: ["opcode", "outcome"],
    buckets: WORK_BUCKETS,
  },
} as const satisfies Record<string, Histogram>;

export type HistogramName = keyof typeof histograms;
export type LabelsOf<Name extends HistogramName> = Record<
  (typeof histograms)[Name]["labels"][number],
  string
>;

export interface Series {
  name: HistogramName;
  labels: Record<string, string>;
  /** For each bucket, the observations up to its bound; then all of them. */
  counts: number[];
  sum: number;
}

/** A ramdisk agent names its own steps, so these two keep what it can cost within bounds. */
const MAX_LABEL_LENGTH = 128;
export const MOST_SERIES = 3000;

export function seriesOf<Name extends HistogramName>(
  name: Name,
  given: LabelsOf<Name>,
  seconds: number,
): Series {
  const texts: Record<string, string> = given;
  const { labels, buckets }: Histogram = histograms[name];
  return {
    name,
    labels: Object.fromEntries(
      labels.map((label) => [label, (texts[label] ?? "").slice(0, MAX_LABEL_LENGTH)]),
    ),
    counts: [...buckets.map((bound) => Number(seconds <= bound)), 1],
    sum: seconds,
  };
}

/** Series by their names and labels. */
export class Tally {
  readonly #series = new Map<string, Series>();
  readonly #sizes = new Map<HistogramName, number>();

  /** Returns the series as it now stands. One that another release measured in other buckets is left out. */
  add(more: Series): [key: string, sum: Series] | undefined {
    const { name } = more;
    if (!Object.hasOwn(histograms, name) || more.counts.length !== histograms[name].buckets.length + 1)
      return undefined;
    const size = this.#sizes.get(name) ?? 0;
    const fits = size < MOST_SERIES || this.#series.has(keyOf(more));
    const labels = fits
      ? more.labels
      : Object.fromEntries(Object.keys(more.labels).map((at) => [at, "other"]));
    const key = keyOf({ name, labels });
    const held = this.#series.get(key);
    const counts = more.counts.map((count, at) => count + (held?.counts[at] ?? 0));
    const series = { name, labels, counts, sum: more.sum + (held?.sum ?? 0) };
    if (!held) this.#sizes.set(name, size + 1);
    this.#series.set(key, series);
    return [key, series];
  }

  all(): Series[] {
    return [...this.#series.values()];
  }
}

const keyOf = ({ name, labels }: Pick<Series, "name" | "labels">) => JSON.stringify([name, labels]);
const countOf = ({ counts }: Series) => counts.at(-1) ?? 0;

function samplesOf(series: Series): Sample[] {
  const { name, labels, counts, sum } = series;
  const bounds = [...histograms[name].buckets, "+Inf"];
  return [
    ...counts.map((value, at) => ({ suffix: "_bucket", labels: { ...labels, le: `${bounds[at]}` }, value })),
    { suffix: "_sum", labels, value: Math.round(sum * 1000) / 1000 },
    { suffix: "_count", labels, value: countOf(series) },
  ];
}

export function histogramFamilies(all: Series[]): Family[] {
  return Object.entries<Histogram>(histograms).flatMap(([name, { help, total }]): Family[] => {
    const own = all.filter((series) => series.name === name);
    const family: Family = { name, type: "histogram", help, samples: own.flatMap(samplesOf) };
    if (!total) return [family];
    const samples = own.map((series) => ({ labels: series.labels, value: countOf(series) }));
    return [{ ...total, type: "counter", samples }, family];
  });
}
