/** The OpenAPI description of what all resources share, from their definitions. */
import { inputOf, queryOf, shownField } from "../../openapi/conversion.ts";
import * as s from "../../openapi/shapes.ts";
import type { Field, Fields } from "../../resources/field.ts";
import type { Resource } from "../../resources/resource.ts";
import type { Argument } from "./arguments.ts";
import { patchSchema } from "./json-patch.ts";
import { DETAIL_SINCE, type Filter, fieldFilters, isSortable, pagingArguments } from "./listing.ts";
import { fieldsArgument } from "./view.ts";

export const link = s.named("Link", s.object({ href: s.text, rel: s.text }));
export const links = s.list(link);
export const location = { answerHeaders: { Location: s.text } };

export const since = (version: number | undefined, schema: s.Schema): s.Schema =>
  version && version > 1 ? { ...schema, "x-since": `1.${version}` } : schema;

function argumentsOf(
  known: Record<string, Argument>,
  mandatory: string[],
  convert: (argument: Argument, name: string) => s.Schema,
): s.Schema {
  const properties = s.mapValues(known, (argument, name) => since(argument.since, convert(argument, name)));
  return { ...s.some(properties), required: mandatory };
}

export const inQuery = (known: Record<string, Argument>, ...mandatory: string[]) =>
  argumentsOf(known, mandatory, ({ schema }) => queryOf(schema));

export const inBody = (known: Record<string, Argument>, ...mandatory: string[]) =>
  s.closed(
    argumentsOf(known, mandatory, ({ schema }, name) =>
      mandatory.includes(name) ? inputOf(schema) : s.orNull(inputOf(schema)),
    ),
  );

export const fieldsQuery = () => inQuery({ fields: fieldsArgument });

const fieldsWhere = <Own extends Fields>(resource: Resource<Own>, test: (field: Field) => unknown): Fields =>
  Object.fromEntries(resource.entries.filter(([, field]) => !field.internal && test(field)));

/** No field is always there: `fields`, brief lists and earlier versions each leave some out. */
export function shownAs<Own extends Fields>(title: string, resource: Resource<Own>, own: s.Properties = {}) {
  const fields = s.mapValues(fieldsWhere(resource, Boolean), (field, name) =>
    since(field.since, own[name] ?? shownField(field)),
  );
  return s.named(title, s.object({ links }, { ...own, ...fields }));
}

export function creationOf<Own extends Fields>(
  title: string,
  resource: Resource<Own>,
  own: s.Properties = {},
) {
  const settable = fieldsWhere(resource, ({ input, only }) => input && only !== "update");
  const properties = s.mapValues(settable, ({ input, required, neverNull, since: version }) => {
    const schema = input ? inputOf(input) : s.anything;
    return since(version, required || neverNull ? schema : s.orNull(schema));
  });
  const required = Object.keys(settable).filter((name) => settable[name]?.required && !(name in own));
  return s.named(`${title}Creation`, s.closed({ ...s.some({ ...properties, ...own }), required }));
}

export function patchOf<Own extends Fields>(title: string, resource: Resource<Own>): s.Schema {
  const names = Object.keys(fieldsWhere(resource, ({ input, only }) => input && only !== "create"));
  const patch = inputOf(patchSchema);
  const path = { ...s.text, pattern: `^/(${names.join("|")})(/[^/]+)*$` };
  return { ...patch, items: s.named(`${title}Patch`, s.extended(patch.items || {}, { path })) };
}

interface Listed {
  filters?: Record<string, Filter> | undefined;
  /** False if the list has no `?detail=`. */
  detailSince?: number | false | undefined;
}

export function listQuery<Own extends Fields>(
  resource: Resource<Own>,
  { filters, detailSince }: Listed = {},
) {
  const sortable = Object.keys(fieldsWhere(resource, isSortable));
  const query = s.extended(
    inQuery({ ...fieldFilters(resource), ...filters, ...pagingArguments(resource) }),
    {},
    { sort_key: s.among(["id", ...sortable]), detail: since(detailSince || DETAIL_SINCE, s.flag) },
  );
  return detailSince === false ? s.without(query, "detail") : query;
}

export const pageOf = (name: string, item: s.Schema) =>
  s.object({ [name]: s.list(item) }, { next: s.noted("The URL of the next page.", s.text) });
