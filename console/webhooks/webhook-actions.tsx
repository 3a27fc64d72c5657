import { KeyRound, Pause, Pencil, Play, Rewind, Trash2 } from "lucide-react";
import { useNavigate } from "react-router";
import { api } from "../api/client.ts";
import { useAction } from "../api/queries.ts";
import { ActionMenu } from "../parts/action-menu.tsx";
import { confirmDestroy } from "../parts/confirm.tsx";
import { openDialog } from "../parts/dialog-form.tsx";
import { StatusBadge } from "../parts/status-badge.tsx";
import { useSession } from "../session/store.ts";
import { CursorForm, RotateForm, WebhookForm } from "./webhook-forms.tsx";
import { nameOf, type Webhook, webhookPath } from "./webhooks.ts";

const STATES = {
  ok: ["good", "Healthy"],
  failing: ["bad", "Failing"],
  disabled: ["neutral", "Disabled"],
} as const;

export function StateBadge({ webhook }: { webhook: Webhook }) {
  const [tone, label] = STATES[webhook.state];
  return <StatusBadge tone={tone}>{label}</StatusBadge>;
}

export function useManagesWebhooks(): boolean {
  const { isSystem, isAdmin, roles } = useSession();
  return isSystem ? isAdmin : roles.includes("member");
}

export function WebhookActions({ webhook, inHeader }: { webhook: Webhook; inHeader?: boolean }) {
  const { id, enabled } = webhook;
  const name = nameOf(webhook);
  const navigate = useNavigate();
  const toggle = useAction(() => api.patch(webhookPath(id), { enabled: !enabled }));
  const remove = () =>
    confirmDestroy({
      title: `Delete ${name}?`,
      body: "Its secret and its delivery log go with it, and events that wait are never sent.",
      confirmLabel: "Delete webhook",
      success: `${name} is deleted.`,
      async action() {
        await api.delete(webhookPath(id));
        if (inHeader) await navigate("/webhooks", { replace: true });
      },
    });
  return (
    <ActionMenu
      name={name}
      inHeader={inHeader}
      actions={[
        {
          label: "Edit",
          icon: Pencil,
          run: () => openDialog(`Edit ${name}`, <WebhookForm webhook={webhook} />),
        },
        { label: enabled ? "Disable" : "Enable", icon: enabled ? Pause : Play, run: () => toggle.mutate() },
        {
          label: "Replay or skip",
          icon: Rewind,
          run: () => openDialog("Replay or skip events", <CursorForm webhook={webhook} />),
        },
        webhook.kind === "standard" && {
          label: "Rotate the secret",
          icon: KeyRound,
          run: () => openDialog(`Rotate the secret of ${name}`, <RotateForm webhook={webhook} />),
        },
        { label: "Delete", icon: Trash2, destroys: true, run: remove },
      ]}
    />
  );
}
