import { useMemo } from "react";
import { useList } from "../api/queries.ts";
import type { Named } from "../session/keystone.ts";
import { useSession } from "../session/store.ts";

/** Names by id, in a map that keeps its identity: the table looks one up for each of its rows. */
export function useProjects() {
  const { isSystem, project } = useSession();
  const { data, isError } = useList<Named>("/v3/projects", "projects", {
    enabled: isSystem,
    live: ["identity.project.*"],
  });
  return useMemo(() => {
    const projects = new Map((data ?? (project ? [project] : [])).map(({ id, name }) => [id, name]));
    return { projects, isError, projectName: (id: string) => projects.get(id) ?? id };
  }, [data, project, isError]);
}
