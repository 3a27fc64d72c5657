import * as v from "valibot";
import { invalid } from "../../errors.ts";
import { type Call, json, type Route } from "../../http/route.ts";
import type { JsonObject } from "../../json.ts";
import { currentSettings } from "../../settings/store.ts";
import { queryArguments, withoutQuery } from "../conventions/arguments.ts";
import { boolean, commaList } from "../conventions/scalars.ts";
import { links, refuseFieldsWithDetail } from "../conventions/view.ts";
import { driverProperties } from "./driver-info.ts";
import { hardwareTypes, INTERFACE_NAMES, INTERFACES } from "./hardware-types.ts";
import { type Driver, findDriver, liveDrivers } from "./live.ts";

const PROPERTIES_LINK_SINCE = 14;
const INTERFACES_SINCE = 30;
const fields = { schema: commaList, since: 77 };

export const driverListArguments = {
  type: { schema: v.picklist(["classic", "dynamic"]), since: INTERFACES_SINCE },
  detail: { schema: boolean, since: INTERFACES_SINCE },
  fields,
};

async function viewDriver(
  call: Call,
  driver: Driver,
  detail: boolean,
  wanted: string[] | undefined,
): Promise<JsonObject> {
  const path = `drivers/${driver.name}`;
  const view: JsonObject = { ...driver, links: links(call.base, path) };
  if (call.version >= PROPERTIES_LINK_SINCE) view.properties = links(call.base, `${path}/properties`);
  if (call.version >= INTERFACES_SINCE) {
    view.type = "dynamic";
    // Drivers showed the first interfaces one version before nodes did.
    for (const name of INTERFACE_NAMES.filter(
      (each) => detail && INTERFACES[each] <= Math.max(call.version, 31),
    )) {
      const enabled = hardwareTypes.get(driver.name)?.[name];
      view[`default_${name}_interface`] = enabled?.[0];
      view[`enabled_${name}_interfaces`] = enabled;
    }
    if (detail)
      view.default_network_interface = (await currentSettings.get(call.db)).default_network_interface;
  }
  if (!wanted) return view;
  const unknown = wanted.filter((name) => !Object.hasOwn(view, name));
  if (unknown.length > 0) throw invalid(`Field(s) "${unknown.join(", ")}" are not valid`);
  return Object.fromEntries([...wanted, "links"].map((name) => [name, view[name]]));
}

export const driverRoutes: Route[] = [
  {
    method: "GET",
    path: "/v1/drivers",
    policy: "baremetal:driver:get",
    async handle(call) {
      const given = queryArguments(call, driverListArguments);
      refuseFieldsWithDetail(given.detail, given.fields);
      const drivers = given.type === "classic" ? [] : await liveDrivers(call.db);
      const detail = Boolean(given.detail || given.fields);
      return json({
        drivers: await Promise.all(drivers.map((driver) => viewDriver(call, driver, detail, given.fields))),
      });
    },
  },
  {
    method: "GET",
    path: "/v1/drivers/:driver",
    policy: "baremetal:driver:get",
    handle: async (call) =>
      json(
        await viewDriver(
          call,
          await findDriver(call.db, call.param("driver")),
          true,
          queryArguments(call, { fields }).fields,
        ),
      ),
  },
  withoutQuery({
    method: "GET",
    path: "/v1/drivers/:driver/properties",
    policy: "baremetal:driver:get_properties",
    handle: async (call) => json(driverProperties((await findDriver(call.db, call.param("driver"))).name)),
  }),
];
