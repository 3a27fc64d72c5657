import { Button, Code, Group, Stack, Text } from "@mantine/core";
import { Pencil, Plus, Webhook as WebhookIcon } from "lucide-react";
import { path } from "../api/client.ts";
import { useGet } from "../api/queries.ts";
import { type Column, DataTable } from "../parts/data-table.tsx";
import { openDialog } from "../parts/dialog-form.tsx";
import { PageHeader } from "../parts/page-header.tsx";
import { PageLink } from "../parts/page-link.tsx";
import { Panel } from "../parts/panel.tsx";
import { useProjectName } from "../parts/projects.ts";
import { RelativeTime } from "../parts/relative-time.tsx";
import { EmptyState, Loaded } from "../parts/states.tsx";
import { useSession } from "../session/store.ts";
import { StateBadge, useManagesWebhooks, WebhookActions } from "./webhook-actions.tsx";
import { DestinationsForm, SETTINGS, WebhookForm } from "./webhook-forms.tsx";
import { nameOf, useWebhooks, type Webhook } from "./webhooks.ts";

function Destinations() {
  const { isAdmin } = useSession();
  const settings = useGet<{ webhook_destinations: string[] }>(SETTINGS, { live: ["rackwire.settings.*"] });
  const allowed = settings.data?.webhook_destinations;
  const edit = () => openDialog("Allowed destinations", <DestinationsForm destinations={allowed ?? []} />);
  return (
    <Panel
      title="Allowed destinations"
      actions={
        isAdmin &&
        allowed && (
          <Button size="xs" variant="default" leftSection={<Pencil size={14} />} onClick={edit}>
            Edit
          </Button>
        )
      }
    >
      <Loaded query={settings}>
        {({ webhook_destinations: urls }) =>
          urls.length === 0 ? (
            <Text size="sm" c="dimmed">
              None yet. A webhook can be made only for a URL that is allowed here.
            </Text>
          ) : (
            <Group gap="xs">
              {[...new Set(urls)].map((url) => (
                <Code key={url} style={{ overflowWrap: "anywhere" }}>
                  {url}
                </Code>
              ))}
            </Group>
          )
        }
      </Loaded>
    </Panel>
  );
}

export function WebhooksPage() {
  const { isSystem } = useSession();
  const manages = useManagesWebhooks();
  const webhooks = useWebhooks();
  const projectName = useProjectName();
  const columns: (Column<Webhook> | false)[] = [
    {
      header: "Name",
      sortBy: nameOf,
      cell: (webhook) => (
        <>
          <PageLink to={path`/webhooks/${webhook.id}`}>{nameOf(webhook)}</PageLink>
          <Text size="xs" c="dimmed" lineClamp={1} style={{ overflowWrap: "anywhere" }}>
            {webhook.url}
          </Text>
        </>
      ),
    },
    { header: "Status", cell: (webhook) => <StateBadge webhook={webhook} />, sortBy: ({ state }) => state },
    {
      header: "Events",
      cell: ({ kind, types }) => (kind === "nova" ? "Nova's" : types.join(", ") || "All"),
      visibleFrom: "md",
    },
    isSystem && {
      header: "Scope",
      cell: ({ project_id }) => projectName(project_id) || "The whole system",
      visibleFrom: "md",
    },
    {
      header: "Last delivery",
      cell: ({ delivered_at }) => <RelativeTime time={delivered_at} />,
      sortBy: ({ delivered_at }) => delivered_at,
      visibleFrom: "sm",
    },
    manages && { header: "Actions", actions: true, cell: (webhook) => <WebhookActions webhook={webhook} /> },
  ];
  return (
    <>
      <PageHeader
        title="Webhooks"
        description="Events, posted to your own services: signed, in order and at least once."
        actions={
          manages && (
            <Button
              leftSection={<Plus size={16} />}
              onClick={() => openDialog("New webhook", <WebhookForm />)}
            >
              New webhook
            </Button>
          )
        }
      />
      <Stack>
        <Panel flush>
          <Loaded query={webhooks}>
            {(rows) => (
              <DataTable
                label="Webhooks"
                rows={rows}
                columns={columns.filter((column) => column !== false)}
                rowKey={({ id }) => id}
                empty={
                  <EmptyState icon={WebhookIcon} title="No webhooks yet">
                    With one, your inventory, chat or pager hears of each change as it happens.
                  </EmptyState>
                }
              />
            )}
          </Loaded>
        </Panel>
        {isSystem && <Destinations />}
      </Stack>
    </>
  );
}
