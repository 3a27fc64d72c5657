import { invalid } from "../../errors.ts";
import type { Call, Route } from "../../http/route.ts";
import type { JsonObject } from "../../json.ts";
import { backupRoutes } from "../backups/routes.ts";
import { ofInstance } from "../conventions/arguments.ts";
import { asDictionary, queryFlag, queryText } from "../conventions/request.ts";
import { opcodeRoute, reasonTrail, route, withNewNames } from "../conventions/route.ts";
import { shutDownInstance, startInstance } from "../guests/power.ts";
import { submitJob } from "../jobs/cluster-object.ts";
import { fillOpcode } from "../jobs/opcode.ts";
import { listOses } from "./listing.ts";
import { reinstallInstance } from "./reinstall.ts";
import { renameInstance } from "./rename.ts";

const REINSTALL = "/2/instances/:name/reinstall";

/** The body, or what the older form has in its query. */
function reinstallRequest(call: Call, body: unknown): JsonObject {
  const given = asDictionary(body);
  if (Object.keys(given).length === 0)
    return { os: queryText(call, "os"), start: !queryFlag(call, "nostartup") };
  if (queryText(call, "os") ?? queryText(call, "nostartup"))
    throw invalid("Can't combine query and body parameters");
  return given;
}

function submitReinstall(call: Call, body: unknown) {
  const {
    start = true,
    depends,
    priority,
    ...own
  } = withNewNames(reinstallRequest(call, body), { os: "os_type" });
  if (typeof start !== "boolean") throw invalid("start: a boolean is expected");
  const each = {
    instance_name: call.param("name"),
    priority,
    dry_run: queryFlag(call, "dry-run") || own.dry_run,
    reason: reasonTrail(call, REINSTALL),
  };
  return submitJob(call, [
    fillOpcode(shutDownInstance, { ...each, depends }),
    fillOpcode(reinstallInstance, { ...own, ...each }),
    ...(start ? [fillOpcode(startInstance, each)] : []),
  ]);
}

export const osRoutes: Route[] = [
  route("GET", "/2/os", listOses),
  route("POST", REINSTALL, submitReinstall),
  opcodeRoute("PUT", "/2/instances/:name/rename", renameInstance, {
    summary: "Rename an instance",
    fixed: ofInstance,
  }),
  ...backupRoutes,
];
