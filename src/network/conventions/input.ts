/** Turns a request body into the values of fields, with upstream's refusals. */
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";
import type { Collection, Session, Stored } from "./definition.ts";
import { badRequest, fault } from "./errors.ts";
import type { Schema } from "./scalars.ts";

export const MOST_IN_BULK = 2000;

function reasonOf(issue: v.BaseIssue<unknown>): string {
  const key = issue.path?.at(-1)?.key;
  if (issue.type === "strict_object" && issue.expected === "never") return `Unexpected keys supplied: ${key}`;
  return key !== undefined && issue.input === undefined ? `Expected key '${key}' is missing` : issue.message;
}

/** Parses one attribute's value, or refuses it with 400. */
export function parseAttribute<Value>(attribute: string, schema: Schema<Value>, value: unknown): Value {
  const parsed = v.safeParse(schema, value, { abortEarly: true });
  if (parsed.success) return parsed.output;
  throw invalid(`Invalid input for ${attribute}. Reason: ${reasonOf(parsed.issues[0])}.`);
}

/** The object under a body's one key. */
export function memberOf(body: unknown, member: string): JsonObject {
  if (!isJsonObject(body) || Object.keys(body).length === 0) throw invalid("Resource body required");
  const item = body[member];
  if (item === undefined || item === null) throw invalid(`Unable to find '${member}' in request body`);
  if (!isJsonObject(item)) throw invalid(`Object '${member}' contains invalid data`);
  return item;
}

export function itemsOf(
  body: unknown,
  { member, plural }: Collection,
): { items: JsonObject[]; bulk: boolean } {
  if (!isJsonObject(body) || !(plural in body) || (plural === member && !Array.isArray(body[plural]))) {
    return { items: [memberOf(body, member)], bulk: false };
  }
  const items = body[plural];
  if (!Array.isArray(items) || items.length === 0) throw invalid("Resources required");
  if (items.length > MOST_IN_BULK) throw invalid(`One request can create at most ${MOST_IN_BULK} ${plural}.`);
  const unwrapped = (item: unknown) =>
    memberOf(isJsonObject(item) && member in item ? item : { [member]: item }, member);
  return { items: items.map(unwrapped), bulk: true };
}

/** The project for which the caller acts: the one that is named, if that is allowed, or else its own. */
export function projectFor(session: Session, named: unknown): string {
  const own = session.caller.projectId;
  if (typeof named !== "string") {
    if (own !== null) return own;
    throw invalid("The caller is signed in to no project, so project_id must be specified.");
  }
  if (named === own || session.seesAll) return named;
  throw invalid(
    "Specifying 'project_id' other than the authenticated project in request is not allowed for the current user.",
  );
}

/** The values by field name. */
export function parseItem(
  session: Session,
  of: Collection,
  item: JsonObject,
  when: "create" | "update",
): Partial<Stored> {
  const { attributes } = session.registry.shapeOf(of);
  if ("project_id" in item && "tenant_id" in item && item.project_id !== item.tenant_id) {
    throw invalid("'project_id' and 'tenant_id' do not match");
  }
  // Upstream lets a project be named even where it keeps none.
  const sent = Object.keys(item).filter(
    (key) => attributes.has(key) || when === "update" || !/^(project|tenant)_id$/.test(key),
  );
  const unknown = sent.filter((key) => !attributes.has(key));
  if (unknown.length > 0) throw invalid(`Unrecognized attribute(s) '${unknown.join(", ")}'`);

  const given: JsonObject = {};
  for (const [attribute, { name, field }] of attributes) {
    if (!Object.hasOwn(item, attribute)) {
      if (when === "create" && field.required && name !== of.parent?.field) {
        throw invalid(`Failed to parse request. Required attribute '${attribute}' not specified`);
      }
    } else if (field.input && (field.only ?? when) === when) {
      given[name] = parseAttribute(attribute, field.input, item[attribute]);
    } else {
      throw invalid(
        when === "create"
          ? `Attribute '${attribute}' not allowed in POST`
          : `Cannot update read-only attribute ${attribute}`,
      );
    }
  }
  const owner = attributes.get("project_id")?.field;
  if (when === "create" && owner?.input && owner.initial !== null)
    given.project_id = projectFor(session, given.project_id);
  return given;
}

/** Refuses with 412 if `If-Match` names another revision. */
export function checkRevision({ ifMatch }: Session, row: Stored): void {
  const [wanted, another] = [...(ifMatch ?? "").matchAll(/revision_number=([^",]*)/g)].map(
    (match) => match[1] ?? "",
  );
  if (wanted === undefined) return;
  if (another !== undefined) throw badRequest("if-match", "Multiple revision_number etags are not supported");
  if (!/^-?\d+\s*$/.test(wanted)) {
    throw badRequest("if-match", "Revision number etag must be in the format of revision_number=<int>");
  }
  if (Number(wanted) !== row.revision) {
    throw fault(
      412,
      "RevisionNumberConstraintFailed",
      `Constrained to ${Number(wanted)}, but current revision is ${row.revision}`,
    );
  }
}
