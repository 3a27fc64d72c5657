const UNITS = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];

/** As in "1.5 TiB". Undefined for what is no size. */
export function sizeOf(amount: unknown, unit: "B" | "MiB" | "GiB"): string | undefined {
  const bytes = Number(amount) * 1024 ** UNITS.indexOf(unit);
  if (!(bytes >= 1)) return undefined;
  const power = Math.min(Math.floor(Math.log2(bytes) / 10), UNITS.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${UNITS[power]}`;
}
