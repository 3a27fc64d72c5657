/** The OpenAPI description of what all resources share, from their definitions. */
import { inputOf, plainTypeOf, shownField } from "../../openapi/conversion.ts";
import { created, done, type Operation, ok, typeName, withArticle } from "../../openapi/operation.ts";
import * as s from "../../openapi/shapes.ts";
import type { Field, Fields } from "../../resources/field.ts";
import type { Listable } from "./listing.ts";

export const selfLink = s.named("SelfLink", s.object({ self: s.text }));
const listLinks = s.named(
  "ListLinks",
  s.object({ self: s.text, ...s.each("previous next", s.orNull(s.text)) }),
);

export const listOf = (key: string, item: s.Schema) =>
  s.object({ [key]: s.list(item), links: listLinks }, { truncated: s.flag });

function fieldsWhere<Own extends Fields>(
  { resource }: Listable<Own>,
  test: (field: Field) => unknown,
): Fields {
  const chosen = resource.entries.filter(([name, field]) => !/^(cre|upd)ated_at$/.test(name) && test(field));
  return Object.fromEntries(chosen.map(([name, field]) => [name === "uuid" ? "id" : name, field]));
}

/** A resource with `extra` keeps and shows any other attribute that it is given. */
const keepsExtras = <Own extends Fields>({ resource }: Listable<Own>) => "extra" in resource.fields;

export function shownAs<Own extends Fields>(kind: Listable<Own>): s.Schema {
  const fields = s.mapValues(
    fieldsWhere(kind, ({ internal }) => !internal),
    shownField,
  );
  const schema = s.extended(s.object({ ...fields, links: selfLink }), {}, kind.shows?.());
  return s.named(typeName(kind.name), keepsExtras(kind) ? { ...schema, additionalProperties: true } : schema);
}

export function describeList<Own extends Fields>(summary: string, kind: Listable<Own>): Operation {
  const query = s.some({
    ...s.each(Object.keys(kind.filters ?? {}), s.text),
    ...s.mapValues(
      fieldsWhere(kind, ({ filter }) => filter !== undefined),
      plainTypeOf,
    ),
    limit: { ...s.integer, minimum: 1 },
    marker: s.text,
  });
  return ok(summary, listOf(`${kind.name}s`, shownAs(kind)), { query });
}

function bodyOf<Own extends Fields>(kind: Listable<Own>, isNew: boolean): s.Schema {
  const settable = fieldsWhere(kind, ({ input, only }) => input && (isNew || only !== "create"));
  const required = Object.keys(settable).filter((name) => isNew && settable[name]?.required);
  const properties = s.mapValues(settable, ({ input }, name) => {
    const schema = input ? inputOf(input) : s.anything;
    return isNew && !required.includes(name) ? s.orNull(schema) : schema;
  });
  const attributes = {
    ...s.some(properties),
    required,
    ...(keepsExtras(kind) && { additionalProperties: true }),
  };
  return s.object({
    [kind.name]: s.named(typeName(`${kind.name} ${isNew ? "creation" : "update"}`), attributes),
  });
}

export function describeCollection<Own extends Fields>(kind: Listable<Own>) {
  const one = withArticle(kind.name);
  const answer = () => s.object({ [kind.name]: shownAs(kind) });
  return {
    list: () => describeList(`List ${kind.name}s`, kind),
    create: () => created(`Create ${one}`, answer(), { body: bodyOf(kind, true) }),
    show: () => ok(`Show ${one}`, answer()),
    update: () => ok(`Update ${one}`, answer(), { body: bodyOf(kind, false) }),
    delete: () => done(`Delete ${one}`),
  };
}
