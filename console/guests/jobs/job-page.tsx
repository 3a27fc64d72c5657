import { Button, Stack } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Link, useParams } from "react-router";
import { path } from "../../api/client.ts";
import { PageHeader } from "../../parts/page-header.tsx";
import { Facts, Panel } from "../../parts/panel.tsx";
import { exactTime } from "../../parts/relative-time.tsx";
import { ResourcePage } from "../../parts/resource-page.tsx";
import { Loaded } from "../../parts/states.tsx";
import { jobQuery, useGuest, useJobs } from "../queries.ts";
import type { Job } from "../resources.ts";
import { JobLog } from "./job-log.tsx";
import { CancelButton, JobStatus, JobTable } from "./job-parts.tsx";
import { childrenOf, durationOf, guestOf, titleOf } from "./wording.ts";

const PARENT = { label: "Jobs", to: "/jobs" };

/** Only while there is such a guest. */
function GuestButton({ name }: { name: string }) {
  return (
    useGuest(name).isSuccess && (
      <Button component={Link} to={path`/guests/${name}`}>
        Open guest
      </Button>
    )
  );
}

function Children({ ids }: { ids: number[] }) {
  return (
    <Panel title="The jobs that it queued" flush>
      <Loaded query={useJobs(true)}>
        {(jobs) => <JobTable jobs={jobs.filter(({ id }) => ids.includes(id))} empty={null} />}
      </Loaded>
    </Panel>
  );
}

function JobView({ job }: { job: Job }) {
  const guest = guestOf(job);
  const children = childrenOf(job);
  return (
    <>
      <PageHeader
        title={titleOf(job)}
        parent={PARENT}
        description={`Job ${job.id}`}
        badges={<JobStatus job={job} />}
        actions={
          <>
            <CancelButton job={job} />
            {guest && <GuestButton name={guest} />}
          </>
        }
      />
      <Stack>
        <Panel title="Log" flush>
          <JobLog job={job} />
        </Panel>
        {children.length > 0 && <Children ids={children} />}
        <Panel title="Details">
          <Facts
            facts={{
              Opcodes: job.summary.join(", "),
              Submitted: exactTime(job.received_ts),
              Started: job.start_ts && exactTime(job.start_ts),
              Took: durationOf(job),
            }}
          />
        </Panel>
      </Stack>
    </>
  );
}

export function JobPage() {
  return (
    <ResourcePage query={useQuery(jobQuery(useParams().id ?? ""))} title="Job" parent={PARENT}>
      {(job) => <JobView key={job.id} job={job} />}
    </ResourcePage>
  );
}
