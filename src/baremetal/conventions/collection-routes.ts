/** The routes that every collection has. */

import { readBody, readJson } from "../../http/body.ts";
import { type Call, empty, type GuardedRoute, json, type Method } from "../../http/route.ts";
import type { JsonObject } from "../../json.ts";
import type { Fields } from "../../resources/field.ts";
import { pageQueries } from "../../resources/page.ts";
import { queryArguments } from "./arguments.ts";
import type { Collection, Row } from "./collection.ts";
import { createRow, deleteRow, patchRow } from "./collection-changes.ts";
import { describeCollection } from "./collection-description.ts";
import { patchSchema } from "./json-patch.ts";
import { answerPage, parseListing } from "./listing.ts";
import { fieldsArgument, type Selection, select, show } from "./view.ts";

const pathOf = (path: string, row: JsonObject) => `${path}/${row.uuid}`;

export function viewRow<Own extends Fields, Holder>(
  call: Call,
  collection: Collection<Own, Holder>,
  row: Row<Own>,
  selection: Selection = select(collection.resource, call.version, "all"),
): JsonObject {
  const shown = show(row, selection, call.base, pathOf(collection.path, row));
  collection.view?.(call, row, shown);
  return shown;
}

async function list<Own extends Fields, Holder>(
  call: Call,
  collection: Collection<Own, Holder>,
  detail: boolean,
) {
  const { resource, path, noun, needs, detailSince, custody } = collection;
  const { visible, within = [] } = await custody.list(call);
  const listing = parseListing(resource, call, { detail, detailSince, filters: custody.filters, needs });
  const page = { ...listing.page, visible, filters: [...within, ...listing.page.filters] };
  return answerPage(call, listing, await call.db.read(...pageQueries(resource, page)), {
    name: path.slice(path.lastIndexOf("/") + 1),
    noun,
    view: (row) => viewRow(call, collection, row, listing.selection),
  });
}

/** A route of the collection at `/v1/<its path><below>`. The handler applies the action's rule. */
export function collectionRoute<Own extends Fields, Holder>(
  { path, policy, since = 1, refusesEarlyWrites }: Collection<Own, Holder>,
  method: Method,
  below: string,
  action: string,
  handle: GuardedRoute["handle"],
  describe?: GuardedRoute["describe"],
): GuardedRoute {
  const earlier = refusesEarlyWrites && method !== "GET" ? 405 : 404;
  return {
    method,
    path: `/v1/${path}${below}`,
    policy: `${policy}:${action}`,
    targeted: true,
    since,
    earlier,
    handle,
    describe,
  };
}

export function collectionRoutes<Own extends Fields, Holder>(
  collection: Collection<Own, Holder>,
): GuardedRoute[] {
  const { resource, custody, path, subject } = collection;
  const one = `/:${subject}`;
  const described = describeCollection(collection);
  const lists = (collection.detailRoute ? ["", "/detail"] : [""]).flatMap((below) => {
    const top = collectionRoute(
      collection,
      "GET",
      below,
      custody.listAction,
      (call) => list(call, collection, below !== ""),
      () => described.list(below !== ""),
    );
    const nested = Object.entries(collection.alsoUnder ?? {});
    return [
      top,
      ...nested.map(([parent, since]) => ({
        ...top,
        path: `${parent}${below}`,
        since,
        describe: () => described.list(below !== "", parent),
      })),
    ];
  });

  return [
    ...lists,
    collectionRoute(
      collection,
      "POST",
      "",
      "create",
      async (call) => {
        queryArguments(call, {});
        const body = await readJson(call.request);
        const row = await createRow(call, collection, body === undefined ? {} : body);
        return json(viewRow(call, collection, row), 201, {
          Location: `${call.base}/v1/${pathOf(path, row)}`,
        });
      },
      described.create,
    ),
    collectionRoute(
      collection,
      "GET",
      one,
      "get",
      async (call) => {
        const { row } = await custody.find(call, call.param(subject), "get");
        const { fields } = queryArguments(call, { fields: fieldsArgument });
        return json(viewRow(call, collection, row, select(resource, call.version, fields ?? "all")));
      },
      described.show,
    ),
    collectionRoute(
      collection,
      "PATCH",
      one,
      "update",
      async (call) => {
        queryArguments(call, {});
        const row = await patchRow(call, collection, await readBody(call.request, patchSchema));
        return json(viewRow(call, collection, row));
      },
      described.update,
    ),
    collectionRoute(
      collection,
      "DELETE",
      one,
      "delete",
      async (call) => {
        queryArguments(call, {});
        await deleteRow(call, collection);
        return empty(204);
      },
      described.delete,
    ),
  ];
}
