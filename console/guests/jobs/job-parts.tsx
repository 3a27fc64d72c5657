import { Button } from "@mantine/core";
import type { ReactNode } from "react";
import { api, path } from "../../api/client.ts";
import { confirmDestroy } from "../../parts/confirm.tsx";
import { type Column, DataTable } from "../../parts/data-table.tsx";
import { PageLink } from "../../parts/page-link.tsx";
import { RelativeTime } from "../../parts/relative-time.tsx";
import { StatusBadge, type Tone } from "../../parts/status-badge.tsx";
import { useSession } from "../../session/store.ts";
import type { JobBrief } from "../resources.ts";
import { durationOf, isCancellable, titleOf } from "./wording.ts";

const STATUSES: Record<string, [Tone, string]> = {
  queued: ["neutral", "Queued"],
  waiting: ["warning", "Waiting"],
  running: ["busy", "Running"],
  success: ["good", "Done"],
  error: ["bad", "Failed"],
  canceled: ["neutral", "Cancelled"],
};

export function JobStatus({ job: { status } }: { job: JobBrief }) {
  const [tone, label] = STATUSES[status] ?? ["neutral", status];
  return <StatusBadge tone={tone}>{label}</StatusBadge>;
}

export function CancelButton({ job, size }: { job: JobBrief; size?: string }) {
  if (!useSession().isAdmin || !isCancellable(job)) return null;
  const cancel = () =>
    confirmDestroy({
      title: `Cancel job ${job.id}?`,
      body: `"${titleOf(job)}" has not begun its work, and then never will.`,
      confirmLabel: "Cancel the job",
      async action() {
        const [isCancelled, reason] = await api.delete<[boolean, string]>(path`/2/jobs/${job.id}`);
        if (!isCancelled) throw new Error(reason);
      },
    });
  return (
    <Button variant="default" size={size} aria-label={`Cancel job ${job.id}`} onClick={cancel}>
      Cancel job
    </Button>
  );
}

const columns: Column<JobBrief>[] = [
  {
    header: "Job",
    cell: (job) => <PageLink to={path`/jobs/${job.id}`}>{titleOf(job)}</PageLink>,
    sortBy: titleOf,
  },
  { header: "Status", cell: (job) => <JobStatus job={job} />, sortBy: ({ status }) => status },
  { header: "ID", cell: ({ id }) => id, sortBy: ({ id }) => id, visibleFrom: "xs" },
  { header: "Submitted", cell: (job) => <RelativeTime time={job.received_ts} />, visibleFrom: "xs" },
  { header: "Took", cell: (job) => durationOf(job) ?? "–", visibleFrom: "sm" },
  { header: "Actions", actions: true, cell: (job) => <CancelButton job={job} size="compact-xs" /> },
];

export const JobTable = ({ jobs, empty }: { jobs: JobBrief[]; empty: ReactNode }) => (
  <DataTable label="Jobs" rows={jobs} columns={columns} rowKey={({ id }) => id} empty={empty} />
);
