import * as v from "valibot";
import { change } from "../db/change.ts";
import { invalid } from "../errors.ts";
import { parseInput, readJson } from "../http/body.ts";
import { json, type Route } from "../http/route.ts";
import { isJsonObject } from "../json.ts";
import { settingsSchema } from "./definition.ts";
import { currentSettings, settingsQuery, writeSetting } from "./store.ts";

const PATH = "/rackwire/v1/settings";

export const settingsRoutes: Route[] = [
  {
    method: "GET",
    path: PATH,
    policy: "rackwire:settings:get",
    handle: async (call) => json(await call.db.get(settingsQuery())),
  },
  {
    method: "PATCH",
    path: PATH,
    policy: "rackwire:settings:update",
    async handle(call) {
      const body = await readJson(call.request);
      if (!isJsonObject(body)) throw invalid("The body must be an object of settings and their values.");
      const changes = Object.entries(body);
      const unknown = changes.find(([name]) => !Object.hasOwn(settingsSchema.entries, name));
      if (unknown) {
        throw invalid(
          `There is no setting ${unknown[0]}. They are: ${Object.keys(settingsSchema.entries).join(", ")}.`,
        );
      }
      parseInput(
        v.partial(settingsSchema),
        Object.fromEntries(changes.filter(([, value]) => value !== null)),
      );
      await change(call, async () => ({
        writes: changes.map(([name, value]) => writeSetting(name, value)),
        entries: [{ type: "rackwire.settings.update", resourceId: "settings", payload: body }],
        nudges: true,
        result: undefined,
      }));
      currentSettings.forget();
      return json(await call.db.get(settingsQuery()));
    },
  },
];
