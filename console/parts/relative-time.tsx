import { useSyncExternalStore } from "react";

const TICK_MS = 10_000;
const UNITS = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
] as const;
const words = new Intl.RelativeTimeFormat("en", { style: "short" });
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

const clock = new EventTarget();
setInterval(() => clock.dispatchEvent(new Event("tick")), TICK_MS);

function subscribe(listener: () => void) {
  clock.addEventListener("tick", listener);
  return () => clock.removeEventListener("tick", listener);
}

/** The time in milliseconds, to the last ten seconds. The component is drawn again as it moves. */
export const useNow = () => useSyncExternalStore(subscribe, () => Math.floor(Date.now() / TICK_MS) * TICK_MS);

/** Text with no zone is in UTC, as the APIs mean it. A number is in milliseconds. */
export const toDate = (time: string | number) =>
  new Date(typeof time === "string" && /T[\d:.]+$/.test(time) ? `${time}Z` : time);

export const exactTime = (time: string | number) => exact.format(toDate(time));

function relative(date: Date): string {
  const seconds = (date.getTime() - Date.now()) / 1000;
  const unit = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  if (unit) return words.format(Math.trunc(seconds / unit[1]), unit[0]);
  return seconds > 5 ? "in under a minute" : "just now";
}

export function RelativeTime({ time }: { time: string | number | null | undefined }) {
  useNow();
  const date = toDate(time ?? Number.NaN);
  if (Number.isNaN(date.getTime())) return "–";
  return (
    <time dateTime={date.toISOString()} title={exact.format(date)} style={{ whiteSpace: "nowrap" }}>
      {relative(date)}
    </time>
  );
}
