/** Lets pages of the origins that the operator names call this API. They send a token; cookies are not allowed. */
import { empty, type OpenCall } from "../../http/route.ts";
import { currentSettings } from "../../settings/store.ts";

export async function cors(
  { request, db }: OpenCall,
  headers: Map<string, string>,
): Promise<Response | undefined> {
  headers.set("Vary", "Origin");
  const origin = request.headers.get("Origin");
  if (!origin || !(await currentSettings.get(db)).cors_allowed_origins.includes(origin)) return undefined;
  headers.set("Access-Control-Allow-Origin", origin);
  headers.set("Access-Control-Expose-Headers", "X-OpenStack-Request-ID, OpenStack-Request-ID");
  if (request.method !== "OPTIONS") return undefined;
  return empty(200, {
    "Access-Control-Allow-Methods": "GET, PUT, POST, DELETE",
    "Access-Control-Allow-Headers": "Content-Type, If-Match, X-Auth-Token, X-OpenStack-Request-ID",
    "Access-Control-Max-Age": "3600",
  });
}
