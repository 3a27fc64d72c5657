/** What benchmarks measure with, and how they print it. */
import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { expect } from "vitest";

export interface Figure {
  name: string;
  value: number;
  unit: string;
  /** The most that it may be. */
  target?: number;
}

const MS_PER_TICK = 10;

export function percentile(samples: number[], percent: number): number {
  const sorted = [...samples].sort((a, b) => a - b);
  return sorted[Math.max(Math.ceil((sorted.length * percent) / 100) - 1, 0)] ?? Number.NaN;
}

/** The CPU time that a process has used, without its children's. Load changes it less than elapsed time. */
export function cpuMs(pid: number): number {
  const afterName = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1) ?? "";
  const [user, system] = afterName.split(" ").slice(11, 13);
  return (Number(user) + Number(system)) * MS_PER_TICK;
}

export const childrenOf = (pid: number): number[] =>
  readdirSync(`/proc/${pid}/task`).flatMap((task) =>
    (readFileSync(`/proc/${pid}/task/${task}/children`, "utf8").match(/\d+/g) ?? []).map(Number),
  );

/** Prints a Markdown table, and fails the benchmark for each figure that misses its target. */
export function report(title: string, figures: Figure[]): void {
  const shown = (value: number, unit: string) => `${Number(value.toPrecision(3))} ${unit}`;
  const rows = figures.map(({ name, value, unit, target }) => {
    const verdict =
      target === undefined ? "" : `${shown(target, unit)}: ${value <= target ? "met" : "MISSED"}`;
    return `| ${name} | ${shown(value, unit)} | ${verdict} |`;
  });
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`;
  console.log(
    ["", `${title} (${machine})`, "", "| Figure | Measured | Target |", "|---|---|---|", ...rows].join("\n"),
  );
  for (const { name, value, target } of figures) {
    if (target !== undefined) expect.soft(value, name).toBeLessThanOrEqual(target);
  }
}
