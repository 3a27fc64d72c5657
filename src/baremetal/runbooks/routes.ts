import { invalid } from "../../errors.ts";
import { parseInput, readBody, readJson } from "../../http/body.ts";
import { type Call, empty, type GuardedRoute, json, type Method, type Route } from "../../http/route.ts";
import { queryArguments, withoutQuery } from "../conventions/arguments.ts";
import { patchRow, updateRow } from "../conventions/collection-changes.ts";
import { collectionRoute, collectionRoutes, viewRow } from "../conventions/collection-routes.ts";
import { patchSchema } from "../conventions/json-patch.ts";
import { addedTrait, traitList } from "../traits/requests.ts";
import { runbookCollection } from "./rules.ts";
import { RUNBOOK_TRAITS_SINCE } from "./store.ts";

/** A patch that may touch only that field. */
const fieldRoute = (field: "owner" | "public") =>
  collectionRoute(runbookCollection, "PATCH", `/:runbook/${field}`, `update:${field}`, async (call) => {
    queryArguments(call, {});
    const patch = await readBody(call.request, patchSchema);
    if (patch.some(({ path }) => path !== `/${field}`)) throw invalid(`Only /${field} can be patched here.`);
    return json(viewRow(call, runbookCollection, await patchRow(call, runbookCollection, patch)));
  });

const traitsRoute = (method: Method, below: string, handle: GuardedRoute["handle"]): Route =>
  withoutQuery({
    ...collectionRoute(
      runbookCollection,
      method,
      `/:runbook/traits${below}`,
      method === "GET" ? "get" : "update",
      handle,
    ),
    since: RUNBOOK_TRAITS_SINCE,
    earlier: 404,
  });

async function setTraits(call: Call, next: (traits: string[]) => string[], headers = {}): Promise<Response> {
  await updateRow(call, runbookCollection, ({ traits }) => ({ traits: [...new Set(next(traits))].sort() }));
  return empty(204, headers);
}

export const runbookRoutes: Route[] = [
  ...collectionRoutes(runbookCollection),
  fieldRoute("owner"),
  fieldRoute("public"),

  traitsRoute("GET", "", async (call) => {
    const { row } = await runbookCollection.custody.find(call, call.param("runbook"), "get");
    return json({ traits: row.traits });
  }),
  traitsRoute("PUT", "", async (call) => {
    const body = await readJson(call.request);
    return setTraits(call, () => parseInput(traitList, body, "request body").traits);
  }),
  traitsRoute("DELETE", "", (call) => setTraits(call, () => [])),
  traitsRoute("PUT", "/:trait", async (call) => {
    const added = await addedTrait(call);
    const Location = `${call.base}/v1/runbooks/${encodeURIComponent(call.param("runbook"))}/traits/${added}`;
    return setTraits(call, (traits) => [...traits, added], { Location });
  }),
  traitsRoute("DELETE", "/:trait", (call) =>
    setTraits(call, (traits) => traits.filter((each) => each !== call.param("trait"))),
  ),
];
