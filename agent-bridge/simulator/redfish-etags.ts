import { createHash } from "node:crypto";
import type { Call, Reply } from "./loopback-server.ts";
import { RedfishPath } from "./redfish-documents.ts";
import type { Bmc } from "./redfish-endpoint.ts";
import { redfishError } from "./redfish-errors.ts";

/** Without the time, or a manager's tag would be stale within a second. */
const digest = (document: object) =>
  createHash("sha256")
    .update(JSON.stringify({ ...document, DateTime: undefined }))
    .digest("hex")
    .slice(0, 16);

export function etagFor({ has }: Bmc, { headers }: Call, document: object): string {
  if (has("empty-etag")) return '""';
  const spoiled = has("compression-spoils-etag") && headers["accept-encoding"] !== "identity";
  return `W/"${digest(document)}${spoiled ? "-gzip" : ""}"`;
}

export function refuseByEtag({ has }: Bmc, { headers, path }: Call, document: object): Reply | undefined {
  const given = headers["if-match"];
  const stale = redfishError("PreconditionFailed", "The ETag is not the resource's current one.");
  if (has("if-match-refused"))
    return given ? redfishError("HeaderInvalid", "If-Match is not supported.") : undefined;
  if (has("etag-never-matches") || has("empty-etag")) return given === undefined ? undefined : stale;
  if (!given) {
    const required = path === RedfishPath.system || has("if-match-required");
    return required ? redfishError("PreconditionRequired", "A PATCH needs an If-Match header.") : undefined;
  }
  const strong = `"${digest(document)}"`;
  const accepted = ["*", !has("weak-etag-kept") && strong, !has("weak-etag-stripped") && `W/${strong}`];
  return accepted.includes(given) ? undefined : stale;
}
