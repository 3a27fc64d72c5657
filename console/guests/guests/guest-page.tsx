import { Tabs } from "@mantine/core";
import { ListChecks } from "lucide-react";
import { useParams } from "react-router";
import { path } from "../../api/client.ts";
import { EventList } from "../../parts/event-list.tsx";
import { PageHeader } from "../../parts/page-header.tsx";
import { Panel } from "../../parts/panel.tsx";
import { ResourcePage } from "../../parts/resource-page.tsx";
import { EmptyState, Loaded } from "../../parts/states.tsx";
import { useUrlState } from "../../parts/url-state.ts";
import { useSession } from "../../session/store.ts";
import { ConsoleTab } from "../consoles/console-tab.tsx";
import { JobTable } from "../jobs/job-parts.tsx";
import { useGuest, useJobsOf } from "../queries.ts";
import type { Guest } from "../resources.ts";
import { GuestActions } from "./actions.tsx";
import { OverviewTab } from "./overview-tab.tsx";
import { GuestStatus, useStatusOf } from "./status.tsx";

const PARENT = { label: "Guests", to: "/guests" };

const JobsTab = ({ guest }: { guest: Guest }) => (
  <Panel flush>
    <Loaded query={useJobsOf(guest.name)}>
      {(jobs) => <JobTable jobs={jobs} empty={<EmptyState icon={ListChecks} title="No recent jobs" />} />}
    </Loaded>
  </Panel>
);

const TimelineTab = ({ guest }: { guest: Guest }) => (
  <Panel flush>
    <EventList
      path={path`/rackwire/v1/timeline/instances/${guest.uuid}`}
      live={["cluster.*", "port.*", "floatingip.*"]}
    />
  </Panel>
);

const TABS = [
  { value: "overview", label: "Overview", Content: OverviewTab },
  { value: "console", label: "Console", Content: ConsoleTab },
  { value: "jobs", label: "Jobs", Content: JobsTab },
  { value: "timeline", label: "Timeline", Content: TimelineTab },
];

function GuestView({ guest }: { guest: Guest }) {
  const [asked, setTab] = useUrlState("tab", "overview");
  const status = useStatusOf()(guest);
  const { isAdmin } = useSession();
  return (
    <>
      <PageHeader
        title={guest.name}
        parent={PARENT}
        description={status.meaning}
        badges={<GuestStatus status={status} />}
        actions={isAdmin && <GuestActions guest={guest} inHeader />}
      />
      <Tabs
        value={TABS.find(({ value }) => value === asked)?.value ?? "overview"}
        onChange={setTab}
        keepMounted={false}
        activateTabWithKeyboard={false}
      >
        <Tabs.List mb="md">
          {TABS.map(({ value, label }) => (
            <Tabs.Tab key={value} value={value}>
              {label}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        {TABS.map(({ value, Content }) => (
          <Tabs.Panel key={value} value={value}>
            <Content guest={guest} />
          </Tabs.Panel>
        ))}
      </Tabs>
    </>
  );
}

export function GuestPage() {
  return (
    <ResourcePage query={useGuest((useParams().ident ?? "").toLowerCase())} title="Guest" parent={PARENT}>
      {(guest) => <GuestView key={guest.uuid} guest={guest} />}
    </ResourcePage>
  );
}
