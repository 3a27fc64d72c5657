import { unavailable } from "../errors.ts";
import { json, type OpenCall, type Route } from "../http/route.ts";
import { hasStarted } from "../local-start.ts";
import { seal } from "../secrets/sealing.ts";
import { settingsQuery } from "../settings/store.ts";

/** Healthy means that the database is migrated and answers, and that secrets can be sealed. */
async function health({ env, db }: OpenCall): Promise<Response> {
  if (!(await hasStarted(env))) {
    throw unavailable("Rackwire is still starting.");
  }
  await db.get(settingsQuery()).catch(() => {
    throw unavailable("The database does not answer, or has not been migrated.");
  });
  await seal(env, "health", "");
  // workerd sends no date of its own, and `rackwire-bridge doctor` sets its clock against this one.
  return json({ status: "ok" }, 200, { Date: new Date().toUTCString() });
}

export const healthRoutes: Route[] = [
  { method: "GET", path: "/healthcheck", open: "public", handle: health },
];
