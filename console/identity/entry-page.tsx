import { SimpleGrid, Stack } from "@mantine/core";
import { useParams } from "react-router";
import { withQuery } from "../api/client.ts";
import { useGet } from "../api/queries.ts";
import { Copyable } from "../parts/copyable.tsx";
import { EventList } from "../parts/event-list.tsx";
import { PageHeader } from "../parts/page-header.tsx";
import { PageLink } from "../parts/page-link.tsx";
import { Facts, Panel } from "../parts/panel.tsx";
import { useProjectName } from "../parts/projects.ts";
import { Loaded } from "../parts/states.tsx";
import { useSession } from "../session/store.ts";
import { type Entry, entryPath, type Kind, useDirectory } from "./directory.ts";
import { EnabledBadge, EntryActions } from "./entry-actions.tsx";
import { RolesPanel } from "./roles-panel.tsx";

export function EntryPage({ kind }: { kind: Kind }) {
  const { id = "" } = useParams();
  const { isAdmin } = useSession();
  const query = useGet<Record<Kind, Entry>>(entryPath(kind, id), { live: [`identity.${kind}.*`] });
  const domains = useDirectory("domain").data;
  const projectName = useProjectName();
  const found = query.isError ? undefined : query.data?.[kind];
  const isUser = kind === "user";
  const activity = isUser ? { actor: id } : { project_id: id };
  return (
    <>
      <PageHeader
        title={found?.name ?? (isUser ? "User" : "Project")}
        parent={{ label: isUser ? "Users" : "Projects", to: `/${kind}s` }}
        badges={found && <EnabledBadge enabled={found.enabled} />}
        actions={found && isAdmin && <EntryActions kind={kind} entry={found} inHeader />}
      />
      <Loaded query={query}>
        {({ [kind]: entry }) => (
          <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: "start" }}>
            <Stack>
              <Panel title="Details">
                <Facts
                  facts={{
                    ID: <Copyable text={entry.id} label="the ID" />,
                    Domain: domains?.find((domain) => domain.id === entry.domain_id)?.name,
                    ...(isUser && {
                      Email: String(entry.email ?? ""),
                      "Default project": projectName(entry.default_project_id),
                    }),
                    Description: String(entry.description ?? ""),
                  }}
                />
              </Panel>
              <RolesPanel kind={kind} entry={entry} />
            </Stack>
            <Panel
              title="Recent activity"
              flush
              actions={<PageLink to={withQuery("/events", activity)}>All events</PageLink>}
            >
              <EventList path={withQuery("/rackwire/v1/events", activity)} pageSize={10} brief />
            </Panel>
          </SimpleGrid>
        )}
      </Loaded>
    </>
  );
}
