/** What the pages of Neutron's resources have in common. */
import { Button, Switch, TextInput } from "@mantine/core";
import { useForm } from "@mantine/form";
import { Pencil, Trash2 } from "lucide-react";
import { useNavigate } from "react-router";
import { api } from "../api/client.ts";
import { Note } from "../parts/cells.tsx";
import { confirmDestroy } from "../parts/confirm.tsx";
import { Copyable } from "../parts/copyable.tsx";
import type { Column } from "../parts/data-table.tsx";
import { DialogButton } from "../parts/dialog-button.tsx";
import { DialogForm } from "../parts/dialog-form.tsx";
import { PageLink } from "../parts/page-link.tsx";
import { useProjectName } from "../parts/projects.ts";
import { RelativeTime } from "../parts/relative-time.tsx";
import { StatusBadge } from "../parts/status-badge.tsx";
import { useSession } from "../session/store.ts";
import { type Named, nameOf, type Owned } from "./resources.ts";

export function Status({ of }: { of: { status: string; admin_state_up?: boolean } }) {
  if (of.admin_state_up === false) return <StatusBadge tone="warning">Disabled</StatusBadge>;
  if (of.status === "N/A") return <StatusBadge tone="neutral">Reserved</StatusBadge>;
  const tone = of.status === "ACTIVE" ? "good" : of.status === "ERROR" ? "bad" : "neutral";
  return <StatusBadge tone={tone}>{of.status.charAt(0) + of.status.slice(1).toLowerCase()}</StatusBadge>;
}

export const nameColumn = <Row extends Named>(pageOf: (id: string) => string): Column<Row> => ({
  header: "Name",
  sortBy: nameOf,
  cell: (row) => (
    <>
      <PageLink to={pageOf(row.id)}>{nameOf(row)}</PageLink>
      <Note>{row.description}</Note>
    </>
  ),
});

/** Only for those who see several projects' resources. */
export function useProjectColumn(): Column<{ project_id: string }>[] {
  const { isSystem, isAdmin } = useSession();
  const projectName = useProjectName();
  const cell = (row: { project_id: string }) => projectName(row.project_id);
  return isSystem || isAdmin ? [{ header: "Project", cell, sortBy: cell, visibleFrom: "md" }] : [];
}

const ProjectName = ({ id }: { id: string }) => useProjectName()(id);

export const ownedFacts = ({ id, project_id, created_at }: Owned) => ({
  Project: project_id && <ProjectName id={project_id} />,
  Created: <RelativeTime time={created_at} />,
  ID: <Copyable text={id} label="ID" />,
});

interface Editable {
  of: Named & { admin_state_up?: boolean };
  /** Its name in a body, as in `security_group`. */
  member: string;
  path: string;
}

function EditForm({ of, member, path }: Editable) {
  const { name, description, admin_state_up } = of;
  const form = useForm({ initialValues: { name, description, admin_state_up } });
  // Only what was changed, so that another's change to the rest stands.
  const changes = () => Object.fromEntries(Object.entries(form.values).filter(([key]) => form.isDirty(key)));
  const save = async () => form.isDirty() && api.put(path, { [member]: changes() });
  return (
    <DialogForm form={form} submitLabel="Save" action={save}>
      <TextInput label="Name" data-autofocus {...form.getInputProps("name")} />
      <TextInput label="Description" {...form.getInputProps("description")} />
      {/* Disabling a network stops nothing in OVN. */}
      {(member === "port" || member === "router") && (
        <Switch
          label="Enabled"
          description="Switching it off stops its traffic."
          {...form.getInputProps("admin_state_up", { type: "checkbox" })}
        />
      )}
    </DialogForm>
  );
}

/** `loss` says what deleting it does, and `list` is the page to go to afterwards. */
export function EditAndDelete({ loss, list, ...editable }: Editable & { loss: string; list: string }) {
  const navigate = useNavigate();
  const name = nameOf(editable.of);
  const remove = () =>
    confirmDestroy({
      title: `Delete ${name}?`,
      body: loss,
      confirmLabel: "Delete",
      success: `Deleted ${name}.`,
      action: () => api.delete(editable.path).then(() => navigate(list, { replace: true })),
    });
  return (
    <>
      <DialogButton
        title={`Edit ${name}`}
        form={<EditForm {...editable} />}
        variant="default"
        leftSection={<Pencil size={15} />}
      >
        Edit
      </DialogButton>
      <Button variant="default" c="var(--bad)" leftSection={<Trash2 size={15} />} onClick={remove}>
        Delete
      </Button>
    </>
  );
}
