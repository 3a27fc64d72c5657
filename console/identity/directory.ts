/** The identity API's projects, users and roles. */
import { path, withQuery } from "../api/client.ts";
import { useList } from "../api/queries.ts";
import type { Named } from "../session/keystone.ts";

export interface Entry extends Named {
  domain_id: string;
  enabled: boolean;
  description?: string | null;
  email?: string | null;
  default_project_id?: string;
}

export type Kind = "project" | "user";

export const entryPath = (kind: Kind, id: string) => path`/v3/${kind}s/${id}`;

export const useDirectory = <Item extends Named = Entry>(kind: Kind | "role" | "domain") =>
  useList<Item>(`/v3/${kind}s`, `${kind}s`, { live: [`identity.${kind}.*`] });

export const asOptions = (items: Named[] = []) => items.map(({ id, name }) => ({ value: id, label: name }));

export interface Assignment {
  user: Named;
  role: Named;
  /** Neither, on the system. */
  scope: { project?: Named; domain?: Named };
  links: { assignment: string };
}

export const useAssignments = (kind: Kind, id: string) =>
  useList<Assignment>(
    withQuery("/v3/role_assignments", {
      include_names: true,
      [kind === "user" ? "user.id" : "scope.project.id"]: id,
    }),
    "role_assignments",
    { live: ["identity.role*", "identity.user.*", "identity.project.*"] },
  );
