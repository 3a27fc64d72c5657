import { StatusBadge, type Tone } from "../../parts/status-badge.tsx";
import { activityOf, guestOf } from "../jobs/wording.ts";
import { useUnfinishedJobs } from "../queries.ts";
import type { Guest } from "../resources.ts";

const STATUSES: Record<string, { tone: Tone; label: string; meaning?: string }> = {
  running: { tone: "good", label: "Running" },
  ADMIN_down: { tone: "neutral", label: "Stopped" },
  USER_down: { tone: "neutral", label: "Stopped by itself" },
  ADMIN_offline: { tone: "neutral", label: "Offline" },
  ERROR_down: {
    tone: "bad",
    label: "Down",
    meaning: "It should be running. The watcher keeps trying to start it.",
  },
  ERROR_up: {
    tone: "bad",
    label: "Running unasked",
    meaning: "It is recorded as stopped, but its host runs it.",
  },
  ERROR_wrongnode: {
    tone: "bad",
    label: "On the wrong host",
    meaning: "It runs on another host than its own.",
  },
  ERROR_nodedown: {
    tone: "bad",
    label: "Host away",
    meaning: "Its host's bridge is not connected, so it may or may not be running.",
  },
  ERROR_nodeoffline: {
    tone: "bad",
    label: "Host offline",
    meaning: "Its host is marked offline. Fail it over to run it elsewhere.",
  },
};

/** A function from a guest to its status. While a job works on it, that is what the job does. */
export function useStatusOf() {
  const jobs = useUnfinishedJobs().data ?? [];
  const activities = new Map(jobs.filter(activityOf).map((job) => [guestOf(job), activityOf(job)]));
  return ({ name, status }: Guest): (typeof STATUSES)[string] => {
    const label = activities.get(name);
    return label ? { tone: "busy", label } : (STATUSES[status] ?? { tone: "neutral", label: status });
  };
}

export const GuestStatus = ({ status }: { status: { tone: Tone; label: string } }) => (
  <StatusBadge tone={status.tone}>{status.label}</StatusBadge>
);

export const hasLostHost = ({ status }: Guest) =>
  status === "ERROR_nodedown" || status === "ERROR_nodeoffline";
