/** `/extensions`, by which clients learn what the server can do, and those that every collection has. */
import { json } from "../../http/route.ts";
import type { Feature, Session } from "../conventions/definition.ts";
import { fault } from "../conventions/errors.ts";

/** The date of the upstream release whose extensions these are. */
const UPDATED = "2026-10-01T00:00:00-00:00";

const extensionsOf = ({ registry }: Session) =>
  registry.features
    .flatMap((feature) => Object.entries(feature.extensions ?? {}))
    .map(([alias, name]) => ({ name, alias, description: name, updated: UPDATED, links: [] }));

export const extensionFeature: Feature = {
  extensions: {
    "empty-string-filtering": "Empty String Filtering Extension",
    "filter-validation": "Filter parameters validation",
    pagination: "Pagination support",
    "project-id": "project_id field enabled",
    "revision-if-match": "If-Match constraints based on revision_number",
    sorting: "Sorting support",
    "standard-attr-description": "standard-attr-description",
    "standard-attr-revisions": "Resource revision numbers",
    "standard-attr-tag": "Tag support for resources with standard attribute",
    "standard-attr-timestamp": "Resource timestamps",
    "tag-creation": "Tag creation extension",
  },
  routes: [
    {
      method: "GET",
      path: "/extensions",
      policy: "get_extension",
      handle: async (session) => json({ extensions: extensionsOf(session) }),
    },
    {
      method: "GET",
      path: "/extensions/:alias",
      policy: "get_extension",
      async handle(session) {
        const alias = session.param("alias");
        const extension = extensionsOf(session).find((each) => each.alias === alias);
        if (!extension) throw fault(404, "HTTPNotFound", `Extension with alias ${alias} does not exist`);
        return json({ extension });
      },
    },
  ],
};
