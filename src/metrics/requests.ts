/** What is kept of each request: a count, and a line in the log if the setting `request_log` asks for it. */
import type { Context } from "../context.ts";
import type { Api, Route } from "../http/route.ts";
import { log } from "../log.ts";
import { currentSettings } from "../settings/store.ts";
import { observe } from "./recording.ts";
import { DEFAULT_REQUEST_LOG, REQUEST_LOG_LEVELS, type RequestLogLevel } from "./settings-schema.ts";

/** A request that has been answered. Nothing here is text of the client's choosing. */
export interface Answered {
  api: Api;
  /** Undefined for a path or a method that no route has. */
  route: Route | undefined;
  method: string;
  status: number;
  startedAt: number;
}

const READS = ["GET", "HEAD", "OPTIONS"];
const METHODS = [...READS, "POST", "PUT", "PATCH", "DELETE"];

/** The cluster API is in no catalogue, so it has no service type. */
const nameOf = ({ service, roots }: Api) => service?.type ?? (roots.includes("/2") ? "cluster" : "rackwire");

/** The lowest setting under which it is logged. A client that sends its own id means to look for it. */
function levelOf({ globalRequestId }: Context, { route, method, status }: Answered): RequestLogLevel {
  if (status >= 500 || globalRequestId) return "errors";
  // Bridges and agents poll with POST.
  const isPoll = route?.open === "bridge" || route?.open === "ramdisk";
  return status >= 400 || !(isPoll || READS.includes(method)) ? "changes" : "all";
}

async function isWanted({ db }: Context, level: RequestLogLevel): Promise<boolean> {
  // The line matters most when it is the database that fails.
  const settings = await currentSettings.get(db).catch(() => undefined);
  return (
    REQUEST_LOG_LEVELS.indexOf(level) <=
    REQUEST_LOG_LEVELS.indexOf(settings?.request_log ?? DEFAULT_REQUEST_LOG)
  );
}

/** The response does not wait for any of it. */
export function recordRequest(context: Context, answered: Answered): void {
  const { api, route, method, status, startedAt } = answered;
  const labels = {
    api: nameOf(api),
    route: route?.path ?? "unmatched",
    method: METHODS.includes(method) ? method : "other",
  };
  const duration_ms = Date.now() - startedAt;
  observe(context, "rackwire_http_request_duration_seconds", { ...labels, status: `${status}` }, startedAt);
  const write = async () => {
    if (!(await isWanted(context, levelOf(context, answered)))) return;
    const { actor, project = null } = context;
    const level = status >= 500 ? "error" : status >= 400 ? "warning" : "info";
    log(level, context, "Request answered", { ...labels, status, duration_ms, actor, project });
  };
  context.defer(write());
}
