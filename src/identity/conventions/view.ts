/** How the identity API shows its resources and lists. */

import { type ApiError, notFound } from "../../errors.ts";
import { json, type OpenCall } from "../../http/route.ts";
import type { JsonObject } from "../../json.ts";
import type { Properties } from "../../openapi/shapes.ts";
import type { Fields } from "../../resources/field.ts";

/** What is needed to show a kind of resource. */
export interface Shown<Row> {
  /** In the singular, as in `project`. */
  name: string;
  resource: { fields: Fields };
  /** What is shown beyond the stored fields, or in place of them. */
  derive?(row: Row, call: OpenCall): JsonObject;
  /** For the OpenAPI document: what `derive` adds, leaves out or gives another form. */
  shows?(): Properties;
}

export const missing = (name: string, id: string): ApiError => notFound(`Could not find ${name}: ${id}.`);

export function view<Row extends JsonObject>(call: OpenCall, kind: Shown<Row>, row: Row): JsonObject {
  const { uuid, created_at: _created, updated_at: _updated, ...rest } = row;
  const shown = Object.entries(rest).filter(([name]) => !kind.resource.fields[name]?.internal);
  return {
    ...Object(row.extra),
    id: uuid,
    ...Object.fromEntries(shown),
    links: { self: `${call.base}/v3/${kind.name}s/${encodeURIComponent(String(uuid))}` },
    ...kind.derive?.(row, call),
  };
}

export const listed = (call: OpenCall, key: string, items: unknown[], next: URL | null = null): Response =>
  json({
    [key]: items,
    links: { self: call.url.href, previous: null, next: next?.href ?? null },
    ...(next && { truncated: true }),
  });
