import { Alert, Button, Stack } from "@mantine/core";
import { CircleAlert, Send } from "lucide-react";
import { useParams } from "react-router";
import { api } from "../api/client.ts";
import { useAction, useGet } from "../api/queries.ts";
import { Copyable } from "../parts/copyable.tsx";
import { PageHeader } from "../parts/page-header.tsx";
import { Facts, Panel } from "../parts/panel.tsx";
import { useProjectName } from "../parts/projects.ts";
import { RelativeTime } from "../parts/relative-time.tsx";
import { Loaded } from "../parts/states.tsx";
import { DeliveriesPanel } from "./deliveries-panel.tsx";
import { StateBadge, useManagesWebhooks, WebhookActions } from "./webhook-actions.tsx";
import { type Delivery, FOLLOW_DELIVERIES, nameOf, type Webhook, webhookPath } from "./webhooks.ts";

async function sendTest(id: string) {
  // A receiver may be given up to a minute.
  const { outcome, detail } = await api.post<Delivery>(`${webhookPath(id)}/test`, undefined, {
    timeoutMs: 75_000,
  });
  if (outcome !== "delivered") throw new Error(detail ?? "The test was not delivered.");
}

function Trouble({ webhook }: { webhook: Webhook }) {
  const { state, disabled_reason, last_error, failing_since, retry_at } = webhook;
  if (state !== "failing" && !disabled_reason) return null;
  return (
    <Alert color="red" icon={<CircleAlert size={18} />} title={disabled_reason ?? last_error} role="note">
      {state === "failing" ? (
        <>
          It began to fail <RelativeTime time={failing_since} />. Next try: <RelativeTime time={retry_at} />.
          Later events wait their turn.
        </>
      ) : (
        "Enable it to go on from where it stopped."
      )}
    </Alert>
  );
}

export function WebhookPage() {
  const { id = "" } = useParams();
  const query = useGet<Webhook>(webhookPath(id), FOLLOW_DELIVERIES);
  const test = useAction(() => sendTest(id), { success: "The test was delivered." });
  const manages = useManagesWebhooks();
  const projectName = useProjectName();
  const found = query.isError ? undefined : query.data;
  return (
    <>
      <PageHeader
        title={found ? nameOf(found) : "Webhook"}
        parent={{ label: "Webhooks", to: "/webhooks" }}
        badges={found && <StateBadge webhook={found} />}
        actions={
          found &&
          manages && (
            <>
              <Button
                variant="default"
                leftSection={<Send size={16} />}
                loading={test.isPending}
                onClick={() => test.mutate()}
              >
                Send a test
              </Button>
              <WebhookActions webhook={found} inHeader />
            </>
          )
        }
      />
      <Loaded query={query}>
        {(webhook) => (
          <Stack>
            <Trouble webhook={webhook} />
            <Panel title="Details">
              <Facts
                facts={{
                  URL: webhook.url,
                  Events:
                    webhook.kind === "nova" ? "Those that Nova waits for" : webhook.types.join(", ") || "All",
                  Scope: projectName(webhook.project_id) || "The whole system",
                  Progress: `Done up to event ${webhook.cursor}${webhook.lag > 0 ? `, which is ${webhook.lag.toLocaleString()} behind` : ""}`,
                  "Last delivery": <RelativeTime time={webhook.delivered_at} />,
                  ID: <Copyable text={webhook.id} label="the ID" />,
                }}
              />
            </Panel>
            <DeliveriesPanel id={id} />
          </Stack>
        )}
      </Loaded>
    </>
  );
}
