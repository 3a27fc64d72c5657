import * as v from "valibot";
import { choice, flag, optionalText, text } from "../../resources/field.ts";
import { Resource } from "../../resources/resource.ts";
import { described, identified, named, owned, searchable } from "../conventions/attributes-schema.ts";
import * as is from "../conventions/scalars.ts";
import { ports } from "../ports/store.ts";
import { securityGroups } from "../security-groups/store.ts";

const narrowing = { input: v.nullable(is.uuid), only: "create", index: "sparse", ...searchable } as const;

/** Which packets to log: those of a security group, of a port, of both or, with neither, of the whole project. */
export const logs = new Resource({
  table: "network_logs",
  key: "uuid",
  fields: {
    ...identified,
    ...owned,
    ...named,
    ...described,
    resource_type: text({ input: is.string(), only: "create", required: true, ...searchable }),
    resource_id: optionalText({ ...narrowing, references: () => securityGroups.table.uuid }),
    target_id: optionalText({ ...narrowing, references: () => ports.table.uuid }),
    event: choice<string>("ALL", {
      input: is.oneOf(["ACCEPT", "DROP", "ALL"]),
      only: "create",
      filterable: true,
    }),
    enabled: flag(true, { input: is.boolean, ...searchable }),
  },
});
