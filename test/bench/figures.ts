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

export const rounded = (value: number): number => Number(value.toPrecision(3));

/** In Markdown, under a title that names the machine. */
export function printTable(title: string, heads: string[], rows: unknown[][]): void {
  const machine = `${availableParallelism()} cores of ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`;
  const lines = [heads, heads.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(["", `${title} (${machine})`, "", ...lines].join("\n"));
}

/** Prints a table, and fails the benchmark for each figure that misses its target. */
export function report(title: string, figures: Figure[]): void {
  const rows = figures.map(({ name, value, unit, target }) => [
    name,
    `${rounded(value)} ${unit}`,
    target === undefined ? "" : `${rounded(target)} ${unit}: ${value <= target ? "met" : "MISSED"}`,
  ]);
  printTable(title, ["Figure", "Measured", "Target"], rows);
  for (const { name, value, target } of figures) {
    if (target !== undefined) expect.soft(value, name).toBeLessThanOrEqual(target);
  }
}
