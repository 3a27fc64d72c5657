import { ActionIcon, Button, Select } from "@mantine/core";
import { isNotEmpty, useForm } from "@mantine/form";
import { Plus, ShieldOff, X } from "lucide-react";
import { api, path } from "../api/client.ts";
import { confirmDestroy } from "../parts/confirm.tsx";
import { type Column, DataTable } from "../parts/data-table.tsx";
import { DialogForm, openDialog } from "../parts/dialog-form.tsx";
import { PageLink } from "../parts/page-link.tsx";
import { Panel } from "../parts/panel.tsx";
import { EmptyState, Loaded } from "../parts/states.tsx";
import { SYSTEM } from "../session/keystone.ts";
import { useSession } from "../session/store.ts";
import {
  type Assignment,
  asOptions,
  type Entry,
  type Kind,
  useAssignments,
  useDirectory,
} from "./directory.ts";

interface Props {
  kind: Kind;
  entry: Entry;
}

/** A project's page chooses the user, and a user's page the scope. */
function GrantForm({ kind, entry }: Props) {
  const isOfUser = kind === "user";
  const others = asOptions(useDirectory(isOfUser ? "project" : "user").data);
  const roles = asOptions(useDirectory("role").data);
  const form = useForm({
    initialValues: { other: "", role: "" },
    validate: { other: isNotEmpty("Choose one."), role: isNotEmpty("Choose one.") },
  });
  function grant({ other, role }: typeof form.values) {
    const [user, scope] = isOfUser ? [entry.id, other] : [other, entry.id];
    return api.put(
      (scope === SYSTEM ? "/v3/system" : path`/v3/projects/${scope}`) + path`/users/${user}/roles/${role}`,
    );
  }
  return (
    <DialogForm form={form} action={grant} submitLabel="Give the role">
      <Select
        label={isOfUser ? "Where" : "User"}
        searchable
        limit={100}
        nothingFoundMessage="Nothing matches"
        withAsterisk
        data={isOfUser ? [{ value: SYSTEM, label: "The whole system" }, ...others] : others}
        {...form.getInputProps("other")}
      />
      <Select
        label="Role"
        description="admin includes manager, which includes member, which includes reader."
        withAsterisk
        data={roles}
        {...form.getInputProps("role")}
      />
    </DialogForm>
  );
}

const scopeName = ({ scope }: Assignment) =>
  scope.project?.name ?? (scope.domain ? `The domain ${scope.domain.name}` : "The whole system");

const holder: Column<Assignment> = {
  header: "User",
  cell: ({ user }) => <PageLink to={path`/users/${user.id}`}>{user.name}</PageLink>,
  sortBy: ({ user }) => user.name,
};

const place: Column<Assignment> = {
  header: "Where",
  cell: (row) =>
    row.scope.project ? (
      <PageLink to={path`/projects/${row.scope.project.id}`}>{scopeName(row)}</PageLink>
    ) : (
      scopeName(row)
    ),
  sortBy: scopeName,
};

function RemoveButton({ assignment }: { assignment: Assignment }) {
  const { user, role, scope, links } = assignment;
  const isOwnFooting = useSession().user.id === user.id && !scope.project && !scope.domain;
  const remove = () =>
    confirmDestroy({
      title: `Take ${role.name} from ${user.name}?`,
      body: `${scopeName(assignment)}: their tokens there stop working.${isOwnFooting ? " This is your own role, and you may not be able to give it back." : ""}`,
      confirmLabel: "Remove the role",
      typeToConfirm: isOwnFooting ? user.name : undefined,
      action: () => api.delete(links.assignment),
    });
  return (
    <ActionIcon
      variant="subtle"
      color="gray"
      aria-label={`Remove ${role.name} of ${user.name}: ${scopeName(assignment)}`}
      onClick={remove}
    >
      <X size={16} />
    </ActionIcon>
  );
}

export function RolesPanel({ kind, entry }: Props) {
  const { isAdmin } = useSession();
  const assignments = useAssignments(kind, entry.id);
  const columns: Column<Assignment>[] = [
    kind === "user" ? place : holder,
    { header: "Role", cell: ({ role }) => role.name, sortBy: ({ role }) => role.name },
  ];
  if (isAdmin)
    columns.push({ header: "Actions", actions: true, cell: (row) => <RemoveButton assignment={row} /> });
  const add = () =>
    openDialog(
      `Give a role ${kind === "user" ? "to" : "in"} ${entry.name}`,
      <GrantForm kind={kind} entry={entry} />,
    );
  return (
    <Panel
      title="Roles"
      flush
      actions={
        isAdmin && (
          <Button size="xs" variant="default" leftSection={<Plus size={14} />} onClick={add}>
            Give a role
          </Button>
        )
      }
    >
      <Loaded query={assignments}>
        {(rows) => (
          <DataTable
            label="Roles"
            rows={rows}
            columns={columns}
            rowKey={({ links }) => links.assignment}
            empty={
              <EmptyState icon={ShieldOff} title="No roles yet">
                {kind === "user"
                  ? "They can do nothing until they have one."
                  : "Nobody can work in it until they have one."}
              </EmptyState>
            }
          />
        )}
      </Loaded>
    </Panel>
  );
}
