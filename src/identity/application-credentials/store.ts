import { flag, json, optionalText, text, time } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import { id } from "../conventions/definition.ts";
import { projects, users } from "../directory/store.ts";

export const applicationCredentials = new Resource({
  table: "application_credentials",
  key: "uuid",
  fields: {
    uuid: id,
    name: text({ filter: 0 }),
    description: optionalText(),
    user_id: text({ references: () => users.table.uuid }),
    /** Null for a credential of the system scope. */
    project_id: optionalText({ index: true, references: () => projects.table.uuid }),
    /** The most that it may hold. Its tokens get those of them that the user still has. */
    roles: json<{ id: string; name: string }[]>([]),
    expires_at: time(),
    /** It may make and delete application credentials. */
    unrestricted: flag(false),
    secret_hash: text({ internal: true }),
  },
  uniqueTogether: [["user_id", "name"]],
});

export type ApplicationCredential = RowOf<typeof applicationCredentials>;
