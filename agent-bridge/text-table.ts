/** Lines of cells under one another. Every column but the last is padded. */
export function table(rows: string[][]): string[] {
  const widest = (at: number) => rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0);
  const widths = rows[0]?.map((_, at) => widest(at)) ?? [];
  return rows.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join("  ")
      .trimEnd(),
  );
}
