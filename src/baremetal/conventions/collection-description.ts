/** The OpenAPI description of the routes that every collection has. */
import { created, done, type Operation, ok, typeName, withArticle } from "../../openapi/operation.ts";
import * as s from "../../openapi/shapes.ts";
import type { Fields } from "../../resources/field.ts";
import type { Collection } from "./collection.ts";
import { creationOf, fieldsQuery, listQuery, location, pageOf, patchOf, shownAs } from "./description.ts";

export function describeCollection<Own extends Fields, Holder>(collection: Collection<Own, Holder>) {
  const { resource, path, custody, detailSince } = collection;
  const plural = path.replace(/[/_]/g, " ");
  const noun = plural.replace(/(?<!si)s$/, "");
  const [title, one] = [typeName(noun), withArticle(noun)];
  const shown = () => shownAs(title, resource, collection.shows?.());
  return {
    /** `parent` is as in `/v1/nodes/:node/ports`. */
    list(detail: boolean, parent?: string): Operation {
      const owner = parent ? `a ${/:(\w+)/.exec(parent)?.[1]}'s ` : "";
      const query = listQuery(resource, { filters: custody.filters, detailSince: !detail && detailSince });
      return ok(
        `List ${owner}${plural}${detail ? " in detail" : ""}`,
        pageOf(path.slice(path.lastIndexOf("/") + 1), shown()),
        { query: detail ? s.without(query, "fields") : query },
      );
    },
    create: () =>
      created(`Create ${one}`, shown(), {
        body: creationOf(title, resource, custody.admits?.()),
        ...location,
      }),
    show: () => ok(`Show ${one}`, shown(), { query: fieldsQuery() }),
    update: () => ok(`Update ${one}`, shown(), { body: patchOf(title, resource) }),
    delete: () => done(`Delete ${one}`),
  };
}
