import { PasswordInput, Select, Text, Textarea, TextInput } from "@mantine/core";
import { matchesField, useForm } from "@mantine/form";
import { useNavigate } from "react-router";
import { api, path } from "../api/client.ts";
import { DialogForm } from "../parts/dialog-form.tsx";
import { asOptions, type Entry, entryPath, type Kind, useDirectory } from "./directory.ts";

/** Creates a project or a user, or edits `entry`. */
export function EntryForm({ kind, entry }: { kind: Kind; entry?: Entry }) {
  const navigate = useNavigate();
  const domains = useDirectory("domain").data ?? [];
  const projects = useDirectory("project").data;
  const form = useForm({
    initialValues: {
      name: entry?.name ?? "",
      description: entry?.description ?? "",
      ...(!entry && { domain_id: "default" }),
      ...(kind === "user" && {
        email: entry?.email ?? "",
        default_project_id: entry?.default_project_id ?? null,
      }),
      ...(kind === "user" && !entry && { password: "" }),
    },
  });

  async function save(values: typeof form.values) {
    // Only what was filled in or changed, so that an edit undoes nobody else's.
    const fields = Object.entries(values).filter(([name, value]) => (entry ? form.isDirty(name) : value));
    const body = { [kind]: Object.fromEntries(fields) };
    if (entry) return fields.length > 0 ? api.patch(entryPath(kind, entry.id), body) : undefined;
    const made = await api.post<Record<Kind, Entry>>(`/v3/${kind}s`, body);
    await navigate(path`/${kind}s/${made[kind].id}`);
  }

  return (
    <DialogForm form={form} action={save} submitLabel={entry ? "Save" : `Create ${kind}`}>
      <TextInput label="Name" required autoComplete="off" data-autofocus {...form.getInputProps("name")} />
      {!entry && domains.length > 1 && (
        <Select
          label="Domain"
          data={asOptions(domains)}
          allowDeselect={false}
          {...form.getInputProps("domain_id")}
        />
      )}
      {kind === "user" && (
        <>
          {!entry && (
            <PasswordInput
              label="Password"
              description="Without one, they cannot sign in yet."
              autoComplete="new-password"
              {...form.getInputProps("password")}
            />
          )}
          <TextInput label="Email" {...form.getInputProps("email")} />
          <Select
            label="Default project"
            description="For clients that name none. It gives no role there."
            placeholder="None"
            searchable
            limit={100}
            data={asOptions(projects)}
            {...form.getInputProps("default_project_id")}
          />
        </>
      )}
      <Textarea label="Description" rows={2} {...form.getInputProps("description")} />
    </DialogForm>
  );
}

export function PasswordForm({ user }: { user: Entry }) {
  const form = useForm({
    initialValues: { password: "", again: "" },
    validate: { again: matchesField("password", "The two differ.") },
  });
  return (
    <DialogForm
      form={form}
      action={({ password }: typeof form.values) =>
        api.patch(entryPath("user", user.id), { user: { password } })
      }
      submitLabel="Set password"
      success="The password is set."
    >
      <Text size="sm">They are signed out everywhere. Their application credentials keep working.</Text>
      <PasswordInput
        label="New password"
        required
        autoComplete="new-password"
        data-autofocus
        {...form.getInputProps("password")}
      />
      <PasswordInput
        label="Repeat it"
        required
        autoComplete="new-password"
        {...form.getInputProps("again")}
      />
    </DialogForm>
  );
}
