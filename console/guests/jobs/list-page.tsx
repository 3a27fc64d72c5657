import { Group, SegmentedControl, Switch } from "@mantine/core";
import { ListChecks } from "lucide-react";
import { PageHeader } from "../../parts/page-header.tsx";
import { Panel } from "../../parts/panel.tsx";
import { useSearch } from "../../parts/search.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { useUrlState } from "../../parts/url-state.ts";
import { useJobs } from "../queries.ts";
import type { JobBrief } from "../resources.ts";
import { JobTable } from "./job-parts.tsx";
import { hasEnded, titleOf } from "./wording.ts";

const ALL = { value: "all", label: "All", none: "No jobs", has: () => true };
const VIEWS = [
  ALL,
  {
    value: "unfinished",
    label: "Unfinished",
    none: "Every job has ended",
    has: (job: JobBrief) => !hasEnded(job),
  },
  {
    value: "failed",
    label: "Failed",
    none: "No job has failed",
    has: (job: JobBrief) => job.status === "error",
  },
];

export function JobsPage() {
  const [asked, setView] = useUrlState("show", ALL.value);
  const [older, setOlder] = useUrlState("older");
  const view = VIEWS.find(({ value }) => value === asked) ?? ALL;
  const search = useSearch("Search jobs");
  const jobs = useJobs(Boolean(older));
  const controls = (
    <>
      {search.field}
      <Group>
        <Switch
          label="Older ones too"
          checked={Boolean(older)}
          onChange={() => setOlder(older ? null : "true")}
        />
        <SegmentedControl
          aria-label="Show"
          size="xs"
          data={VIEWS.map(({ value, label }) => ({ value, label }))}
          value={view.value}
          onChange={setView}
        />
      </Group>
    </>
  );
  const empty = (
    <EmptyState icon={ListChecks} title={view.none}>
      Each change to a guest or a host is a job. This lists{" "}
      {older ? "the last 5,000" : "those of the last six hours"}.
    </EmptyState>
  );
  return (
    <>
      <PageHeader title="Jobs" />
      <Panel flush actions={controls}>
        <Loaded query={jobs}>
          {(rows) => (
            <JobTable
              jobs={rows.filter((job) => view.has(job) && search.matches(String(job.id), titleOf(job)))}
              empty={search.nothing || empty}
            />
          )}
        </Loaded>
      </Panel>
    </>
  );
}
