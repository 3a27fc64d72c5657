import { Grid, Stack } from "@mantine/core";
import { type EventFilter, matches } from "../live/event.ts";
import { EventList } from "../parts/event-list.tsx";
import { PageHeader } from "../parts/page-header.tsx";
import { PageLink } from "../parts/page-link.tsx";
import { Panel } from "../parts/panel.tsx";
import { useSession } from "../session/store.ts";
import { Attention } from "./attention.tsx";
import { Figures, MachineStates } from "./figures.tsx";
import { useSources } from "./sources.ts";

/** Sign-ins, reports and the steps of long work would crowd out the rest. The events page has them. */
const ROUTINE = [
  "identity.authenticate.*",
  "identity.token.*",
  "rackwire.node.*",
  "cluster.node.report",
  "cluster.job.queued",
  "cluster.job.waiting",
  "cluster.job.running",
];
const isNews: EventFilter = (event) => event.level !== "info" || !matches(ROUTINE, event);

export function OverviewPage() {
  const { project } = useSession();
  const sources = useSources();
  return (
    <>
      <PageHeader
        title="Overview"
        description={
          project ? `The project ${project.name}, as it is now.` : "The whole system, as it is now."
        }
      />
      <Stack>
        <Attention sources={sources} />
        <Figures sources={sources} />
        <Grid>
          <Grid.Col span={{ base: 12, lg: 4 }}>
            <MachineStates sources={sources} />
          </Grid.Col>
          <Grid.Col span={{ base: 12, lg: 8 }}>
            <Panel title="Recent activity" flush actions={<PageLink to="/events">All events</PageLink>}>
              <EventList path="/rackwire/v1/events" pageSize={8} only={isNews} brief />
            </Panel>
          </Grid.Col>
        </Grid>
      </Stack>
    </>
  );
}
