/** The routes that follow from a collection's definition. */
import { sql } from "drizzle-orm";
import type { Method } from "../../http/route.ts";
import { ruleFor } from "./authorising.ts";
import type { Collection, NetworkRoute, Operation, Registry, Session } from "./definition.ts";
import { itemsOf } from "./input.ts";
import { act, createRows, deleteRow, listRows, showRow, updateRow } from "./operations.ts";
import { tagRoutes } from "./tagging.ts";

const OPERATIONS = {
  list: { method: "GET", tail: "", verb: "get", run: listRows },
  create: { method: "POST", tail: "", verb: "create", run: createRows },
  show: { method: "GET", tail: "/:id", verb: "get", run: showRow },
  update: { method: "PUT", tail: "/:id", verb: "update", run: updateRow },
  delete: { method: "DELETE", tail: "/:id", verb: "delete", run: deleteRow },
} as const;

export function pathsOf({ paths, plural, parent }: Collection): string[] {
  const own = (paths ?? [plural.replaceAll("_", "-")]).map((path) => `/${path}`);
  return parent
    ? pathsOf(parent.collection).flatMap((above) => own.map((path) => `${above}/:parent${path}`))
    : own;
}

async function lockOf(session: Session, of: Collection, operation: Operation): Promise<string | undefined> {
  const item =
    operation === "create"
      ? itemsOf(session.body, of).items[0]
      : await session.db.get(of.resource.one(sql`uuid = ${session.param("id")}`));
  const name = item && of.lock?.(item, operation);
  return typeof name === "string" && name.length <= 36 ? name : undefined;
}

function collectionRoutes(registry: Registry, of: Collection, path: string): NetworkRoute[] {
  const { hooks, attributes } = registry.shapeOf(of);
  const locking = (method: Method, operation: Operation) =>
    of.lock && method !== "GET" ? { lock: (session: Session) => lockOf(session, of, operation) } : {};
  const standard = (of.operations ?? ["list", "create", "show", "update", "delete"]).map(
    (operation): NetworkRoute => {
      const { method, tail, verb, run } = OPERATIONS[operation];
      const handle = (session: Session) => run(session, of);
      return {
        method,
        path: path + tail,
        policy: ruleFor(verb, of),
        targeted: true,
        handle,
        ...locking(method, operation),
      };
    },
  );
  const actions = hooks
    .flatMap((each) => Object.entries(each.actions ?? {}))
    .map(([name, action]): NetworkRoute => {
      const { method = "PUT", policy = name } = action;
      const handle = (session: Session) => act(session, of, policy, action);
      return {
        method,
        path: `${path}/:id/${name}`,
        policy,
        targeted: true,
        handle,
        ...locking(method, "update"),
      };
    });
  return [...standard, ...actions, ...(attributes.has("tags") ? tagRoutes(of, path) : [])];
}

/** A feature's own routes come first, so that a fixed word wins over an id. */
export const routesOf = (registry: Registry): NetworkRoute[] => [
  ...registry.features.flatMap((feature) => feature.routes ?? []),
  ...registry.collections.flatMap((of) =>
    pathsOf(of).flatMap((path) => collectionRoutes(registry, of, path)),
  ),
];
