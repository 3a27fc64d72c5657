import "./job-log.css";
import { type ReactNode, useLayoutEffect, useRef } from "react";
import type { Tone } from "../../parts/status-badge.tsx";
import type { Job } from "../resources.ts";
import { failureOf } from "./wording.ts";

const NEAR_THE_END_PX = 40;
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

const LAST_LINES: Record<string, [Tone, string]> = {
  queued: ["neutral", "In the queue. A dependency, a filter rule or a limit may hold it back."],
  waiting: ["warning", "Waiting for a lock that another job has."],
  running: ["busy", "Running…"],
  success: ["good", "Done."],
  canceled: ["neutral", "Cancelled."],
};

const Line = ({ at, tone, children }: { at: number | null; tone?: Tone; children: ReactNode }) => (
  <p data-tone={tone}>
    {at !== null && <time dateTime={new Date(at).toISOString()}>{clock.format(at)}</time>}
    <span>{children}</span>
  </p>
);

/** It follows new lines, unless the reader has scrolled up. */
export function JobLog({ job }: { job: Job }) {
  const element = useRef<HTMLDivElement>(null);
  const follows = useRef(true);
  useLayoutEffect(() => {
    if (follows.current) element.current?.scrollTo(0, element.current.scrollHeight);
  });
  const [tone, ending] = LAST_LINES[job.status] ?? ["bad", failureOf(job)];
  return (
    <div
      ref={element}
      className="job-log"
      role="log"
      aria-label={`Log of job ${job.id}`}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it.
      tabIndex={0}
      onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
        follows.current = scrollHeight - scrollTop - clientHeight < NEAR_THE_END_PX;
      }}
    >
      {job.oplog.flat().map(([serial, at, , text]) => (
        <Line key={serial} at={at} tone={text.startsWith(" - WARNING") ? "warning" : undefined}>
          {text.replace(/^( - INFO: | - |\* )/, "")}
        </Line>
      ))}
      <Line at={job.end_ts} tone={tone}>
        {ending}
      </Line>
    </div>
  );
}
