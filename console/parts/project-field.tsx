import { Select, TextInput } from "@mantine/core";
import { type ReactNode, useEffect } from "react";
import { useSession } from "../session/store.ts";
import { useProjectList } from "./projects.ts";

interface Props {
  value?: string;
  onChange(projectId: string): void;
  error?: ReactNode;
}

/**
 * `<ProjectField {...form.getInputProps("project_id")} />` fills itself in: unseen with the scope's project,
 * or in the system's scope as a choice that starts at `admin`.
 */
export function ProjectField({ value, onChange, error }: Props) {
  const { project } = useSession();
  const { data: projects = [], isError } = useProjectList();
  const suggested = (project ?? projects.find(({ name }) => name === "admin") ?? projects[0])?.id;
  useEffect(() => {
    if (!value && suggested) onChange(suggested);
  }, [value, suggested, onChange]);

  if (project) return null;
  // An outside Keystone's projects cannot be listed here.
  if (isError)
    return (
      <TextInput
        label="Project ID"
        required
        value={value}
        error={error}
        onChange={(event) => onChange(event.target.value)}
      />
    );
  return (
    <Select
      label="Project"
      description="The project that will own it."
      searchable
      allowDeselect={false}
      limit={100}
      error={error}
      data={projects.map(({ id, name }) => ({ value: id, label: name }))}
      value={value || null}
      onChange={(id) => id && onChange(id)}
    />
  );
}
