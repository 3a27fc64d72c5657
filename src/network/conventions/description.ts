/** The OpenAPI description of the routes that follow from a collection's definition. */
import { inputOf, plainTypeOf, shownField } from "../../openapi/conversion.ts";
import { created, done, type Operation, ok, typeName, withArticle } from "../../openapi/operation.ts";
import * as s from "../../openapi/shapes.ts";
import type { Field } from "../../resources/field.ts";
import type { Collection, Registry } from "./definition.ts";
import { pathsOf } from "./endpoints.ts";
import { MOST_IN_BULK } from "./input.ts";
import * as is from "./scalars.ts";

/** By attribute, where `show` decides the form or the field's type says too little. Null is never shown. */
export type Shown = Record<string, s.Schema | null>;

export const link = s.named("Link", s.object({ href: s.text, rel: s.text }));
export const fields = s.noted("Show only these attributes.", s.texts);
const ifMatch = s.some({
  "If-Match": s.noted("As `revision_number=3`: refuses with 412 if the revision is another.", s.text),
});

const TAG_FILTERS = "tags tags-any not-tags not-tags-any";
const words = (name: string) => name.replaceAll("_", " ");

function tagOperations(path: string, one: string): Record<string, Operation> {
  const tags = s.named("Tags", s.object({ tags: s.texts }));
  const write = { body: s.object({ tags: inputOf(is.tags) }), headers: ifMatch };
  return {
    [`GET ${path}`]: ok(`List ${one}'s tags`, tags),
    [`POST ${path}`]: ok(`Add ${one}'s tags`, tags, write),
    [`PUT ${path}`]: ok(`Replace ${one}'s tags`, tags, write),
    [`DELETE ${path}`]: done(`Clear ${one}'s tags`, { headers: ifMatch }),
    [`GET ${path}/:tag`]: done(`Check ${one}'s tag`),
    [`PUT ${path}/:tag`]: created(`Add ${one}'s tag`, s.nothing, { headers: ifMatch }),
    [`DELETE ${path}/:tag`]: done(`Remove ${one}'s tag`, { headers: ifMatch }),
  };
}

export class CollectionDescription {
  /** No attribute is always there, since `fields` and policy leave some out. */
  readonly item: s.Schema;
  readonly #of: Collection;
  readonly #attributes: Record<string, Field>;
  readonly #ownFilters: string[];

  constructor(registry: Registry, of: Collection, own: Shown = {}) {
    const { attributes, hooks } = registry.shapeOf(of);
    this.#of = of;
    this.#attributes = Object.fromEntries([...attributes].map(([name, { field }]) => [name, field]));
    this.#ownFilters = hooks.flatMap((each) => Object.keys(each.filters ?? {}));
    const shown = this.#where((_, name) => own[name] !== null);
    this.item = s.named(
      typeName(of.member),
      s.some(s.mapValues(shown, (field, name) => own[name] ?? shownField(field))),
    );
  }

  #where(test: (field: Field, name: string) => unknown): Record<string, Field> {
    return Object.fromEntries(Object.entries(this.#attributes).filter(([name, field]) => test(field, name)));
  }

  #input(when: "create" | "update"): s.Schema {
    const settable = this.#where(({ input, only = when }) => input && only === when);
    const properties = s.mapValues(settable, ({ input }) => (input ? inputOf(input) : s.anything));
    const title = typeName(this.#of.member);
    if (when === "update") return s.named(`${title}Update`, s.closed(s.some(properties)));
    // A project may be named even where none is kept.
    const all = s.some({ ...s.each("project_id tenant_id", s.text), ...properties });
    const required = Object.keys(settable).filter((name) => settable[name]?.required);
    return s.named(`${title}Creation`, s.closed({ ...all, required }));
  }

  get member(): s.Schema {
    return s.object({ [this.#of.member]: this.item });
  }

  list(summary: string): Operation {
    const { plural } = this.#of;
    const sortable = Object.keys(this.#where((field) => field.sortable));
    const query = s.some({
      ...s.each(this.#ownFilters, s.texts),
      ...s.mapValues(
        this.#where((field) => field.filterable),
        (field) => s.list(plainTypeOf(field)),
      ),
      ...(this.#attributes.tags && s.each(TAG_FILTERS, s.texts)),
      ...(this.#attributes.updated_at && { changed_since: s.time }),
      fields,
      ...(sortable.length > 0 && {
        sort_key: s.list(s.among(sortable)),
        sort_dir: s.list(s.among(["asc", "desc"])),
      }),
      limit: { ...s.integer, minimum: 0 },
      marker: s.text,
      page_reverse: s.flag,
    });
    return ok(summary, s.object({ [plural]: s.list(this.item) }, { [`${plural}_links`]: s.list(link) }), {
      query,
    });
  }

  #create(one: string): Operation {
    const { member, plural } = this.#of;
    const oneOrMany = (item: s.Schema, bounds = {}) =>
      s.either(s.object({ [member]: item }), s.object({ [plural]: { ...s.list(item), ...bounds } }));
    return created(`Create ${one}`, oneOrMany(this.item), {
      description: "A list makes them all, or none, and is answered with a list.",
      body: oneOrMany(this.#input("create"), { minItems: 1, maxItems: MOST_IN_BULK }),
    });
  }

  /** Those of every route that it may have, with its `actions`, which are keyed as `PUT add_prefixes`. */
  operations(actions: Record<string, Operation> = {}): [string, Operation][] {
    const { member, plural } = this.#of;
    const one = withArticle(words(member));
    const update = { body: s.object({ [member]: this.#input("update") }), headers: ifMatch };
    const below: Record<string, Operation> = {
      "GET ": this.list(`List ${words(plural)}`),
      "POST ": this.#create(one),
      "GET /:id": ok(`Show ${one}`, this.member, { query: s.some({ fields }) }),
      "PUT /:id": ok(`Update ${one}`, this.member, update),
      "DELETE /:id": done(`Delete ${one}`, { headers: ifMatch }),
      ...(this.#attributes.tags && tagOperations("/:id/tags", one)),
    };
    for (const [key, action] of Object.entries(actions))
      below[key.replace(" ", " /:id/")] = { headers: ifMatch, ...action };
    return pathsOf(this.#of).flatMap((path, at) =>
      Object.entries(below).map(([key, operation]): [string, Operation] => [
        key.replace(" ", ` ${path}`),
        at === 0 ? operation : { ...operation, spelling: "Unprefixed" },
      ]),
    );
  }
}
