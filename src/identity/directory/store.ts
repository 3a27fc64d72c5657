/** Domains, projects, users and roles. */
import { and, eq, type SQL, sql } from "drizzle-orm";
import * as v from "valibot";
import { document, flag, optionalText, text } from "../../resources/field.ts";
import { Resource, type RowOf } from "../../resources/resource.ts";
import {
  description,
  enabled,
  extra,
  id,
  name,
  options,
  secretText,
  tags,
  unsupported,
  words,
} from "../conventions/definition.ts";

export const domains = new Resource({
  table: "domains",
  key: "uuid",
  fields: { uuid: id, name: { ...name(64), unique: true }, description, enabled, tags, options, extra },
});

const domain_id = text({ input: words(64), only: "create", filter: 0, references: () => domains.table.uuid });

export const projects = new Resource({
  table: "projects",
  key: "uuid",
  fields: {
    uuid: id,
    name: name(64),
    domain_id,
    description,
    enabled,
    parent_id: optionalText({ virtual: true, input: words(64) }),
    is_domain: flag(false, { virtual: true, input: v.literal(false, "make a domain at /v3/domains") }),
    tags,
    options,
    extra,
    /** Its admins are admins of the whole identity API. Only the bootstrap sets it, whatever a project's name. */
    is_admin: flag(false, { internal: true }),
    /** The project whose token made it. */
    creator_project_id: optionalText({ internal: true }),
  },
  uniqueTogether: [["domain_id", "name"]],
});

export const users = new Resource({
  table: "users",
  key: "uuid",
  fields: {
    uuid: id,
    name: name(255),
    domain_id,
    enabled,
    default_project_id: optionalText({ input: v.nullable(words(64)) }),
    /** Only on its way from a request to `password_hash`. Null removes the password. */
    password: {
      ...optionalText({ virtual: true, internal: true, input: v.nullable(secretText) }),
      initial: undefined as string | null | undefined, // Widened: undefined says that none was given.
    },
    password_hash: optionalText({ internal: true }),
    password_expires_at: unsupported("Passwords that expire"),
    options: document({ virtual: true, input: v.strictObject({}) }),
    extra,
  },
  uniqueTogether: [["domain_id", "name"]],
});

export const roles = new Resource({
  table: "roles",
  key: "uuid",
  fields: {
    uuid: id,
    name: { ...name(255), unique: true },
    domain_id: unsupported("Roles of one domain"),
    description,
    options,
  },
});

export type Domain = RowOf<typeof domains>;
export type Project = RowOf<typeof projects>;
export type User = RowOf<typeof users>;
export type Role = RowOf<typeof roles>;

export type DomainReference = { id: string } | { name: string };
/** How a sign-in names a user or a project. */
export type Reference = { id: string } | { name: string; domain: DomainReference };

export const isDomain = (domain: DomainReference): SQL =>
  "id" in domain ? eq(domains.table.uuid, domain.id) : eq(domains.table.name, domain.name);

export function isReferenced({ table }: typeof users | typeof projects, reference: Reference): SQL {
  if ("id" in reference) return eq(table.uuid, reference.id);
  const domain = sql`(select uuid from ${domains.table} where ${isDomain(reference.domain)})`;
  return sql`${and(eq(table.domain_id, domain), eq(table.name, reference.name))}`;
}

/** The domain of the user or project that the condition picks. */
export const domainOf = ({ table }: typeof users | typeof projects, where: SQL) =>
  domains.one(sql`uuid = (select domain_id from ${table} where ${where})`);
