import { Ban, CircleCheck, KeyRound, Pencil, Trash2 } from "lucide-react";
import { useNavigate } from "react-router";
import { api } from "../api/client.ts";
import { useAction } from "../api/queries.ts";
import { ActionMenu } from "../parts/action-menu.tsx";
import { confirmDestroy } from "../parts/confirm.tsx";
import { openDialog } from "../parts/dialog-form.tsx";
import { StatusBadge } from "../parts/status-badge.tsx";
import { useSession } from "../session/store.ts";
import { type Entry, entryPath, type Kind } from "./directory.ts";
import { EntryForm, PasswordForm } from "./entry-forms.tsx";

const COSTS = {
  project: {
    disable: "Nobody can work in it until it is enabled again. Its machines and networks keep running.",
    delete:
      "Its role assignments, application credentials and webhooks go with it. Its machines and networks stay, owned by a project that is gone.",
  },
  user: {
    disable: "They are signed out everywhere, and cannot sign in until they are enabled again.",
    delete: "Their role assignments and application credentials go with them.",
  },
};

export const EnabledBadge = ({ enabled }: { enabled: boolean }) => (
  <StatusBadge tone={enabled ? "good" : "neutral"}>{enabled ? "Enabled" : "Disabled"}</StatusBadge>
);

export function EntryActions({ kind, entry, inHeader }: { kind: Kind; entry: Entry; inHeader?: boolean }) {
  const { id, name, enabled } = entry;
  const navigate = useNavigate();
  // An admin who removes themselves may leave nobody who can undo it.
  const isOther = useSession().user.id !== id;
  const setEnabled = (enabled: boolean) => api.patch(entryPath(kind, id), { [kind]: { enabled } });
  const enable = useAction(() => setEnabled(true), { success: `${name} is enabled.` });

  const disable = () =>
    confirmDestroy({
      title: `Disable ${name}?`,
      body: COSTS[kind].disable,
      confirmLabel: "Disable",
      action: () => setEnabled(false),
    });
  const remove = () =>
    confirmDestroy({
      title: `Delete ${name}?`,
      body: COSTS[kind].delete,
      confirmLabel: `Delete ${kind}`,
      typeToConfirm: name,
      success: `${name} is deleted.`,
      async action() {
        await api.delete(entryPath(kind, id));
        if (inHeader) await navigate(`/${kind}s`, { replace: true });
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
          run: () => openDialog(`Edit ${name}`, <EntryForm kind={kind} entry={entry} />),
        },
        kind === "user" &&
          isOther && {
            label: "Set password",
            icon: KeyRound,
            run: () => openDialog(`Set the password of ${name}`, <PasswordForm user={entry} />),
          },
        isOther &&
          (enabled
            ? { label: "Disable", icon: Ban, run: disable }
            : { label: "Enable", icon: CircleCheck, run: () => enable.mutate() }),
        isOther && { label: "Delete", icon: Trash2, destroys: true, run: remove },
      ]}
    />
  );
}
