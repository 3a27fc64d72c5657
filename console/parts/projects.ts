import { useMemo } from "react";
import { useList } from "../api/queries.ts";
import type { Named } from "../session/keystone.ts";
import { useSession } from "../session/store.ts";

/** Only the system's scope can list them. */
export function useProjectList() {
  const { isSystem } = useSession();
  return useList<Named>("/v3/projects", "projects", { enabled: isSystem, live: ["identity.project.*"] });
}

/** Names by id, in a map that keeps its identity: the table looks one up for each of its rows. */
export function useProjects() {
  const { project } = useSession();
  const { data, isError } = useProjectList();
  return useMemo(() => {
    const projects = new Map((data ?? (project ? [project] : [])).map(({ id, name }) => [id, name]));
    return { projects, isError, projectName: (id: string) => projects.get(id) ?? id };
  }, [data, project, isError]);
}

/** A function from a project's id to its name, or to the id if the name cannot be read. */
export function useProjectName(): (id: string | null | undefined) => string {
  const { projectName } = useProjects();
  return (id) => projectName(id ?? "");
}
