/** Each bridge appears as a conductor. */
import { type Bridge, bridgeByName, bridges } from "../../bridges/store.ts";
import { notFound } from "../../errors.ts";
import { type Call, json, type Route } from "../../http/route.ts";
import { flag, json as jsonField, text } from "../../resources/field.ts";
import { pageQueries } from "../../resources/page.ts";
import { Resource } from "../../resources/resource.ts";
import { queryArguments } from "../conventions/arguments.ts";
import { answerPage, parseListing } from "../conventions/listing.ts";
import { fieldsArgument, type Selection, select, show } from "../conventions/view.ts";

/** Only a view: its rows are the bridges'. */
export const conductors = new Resource({
  table: "conductors",
  key: "hostname",
  fields: {
    hostname: text({ summary: true }),
    conductor_group: text({ summary: true }),
    alive: flag(false, { summary: true, virtual: true }),
    drivers: jsonField<string[]>([]),
  },
});

function viewConductor(call: Call, bridge: Bridge, selection: Selection) {
  const row = {
    ...bridge,
    hostname: bridge.name,
    alive: bridge.connected,
    drivers: bridge.hardware_types.toSorted(),
  };
  return show(row, selection, call.base, `conductors/${bridge.name}`);
}

const common = { method: "GET", since: 49, policy: "baremetal:conductor:get" } as const;

export const conductorRoutes: Route[] = [
  {
    ...common,
    path: "/v1/conductors",
    async handle(call: Call) {
      const listing = parseListing(conductors, call);
      const sortKey = listing.page.sortKey === "hostname" ? "name" : listing.page.sortKey;
      const page = await call.db.read(
        ...pageQueries(bridges, { ...listing.page, sortKey, columns: undefined }),
      );
      return answerPage(call, { ...listing, key: bridges.key }, page, {
        name: "conductors",
        noun: "Conductor",
        view: (bridge) => viewConductor(call, bridge, listing.selection),
      });
    },
  },
  {
    ...common,
    path: "/v1/conductors/:hostname",
    async handle(call: Call) {
      const { fields } = queryArguments(call, { fields: fieldsArgument });
      const bridge = await call.db.get(bridgeByName(call.param("hostname")));
      if (!bridge) throw notFound(`Conductor ${call.param("hostname")} could not be found.`);
      return json(viewConductor(call, bridge, select(conductors, call.version, fields ?? "all")));
    },
  },
];
