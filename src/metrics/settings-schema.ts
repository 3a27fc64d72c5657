import * as v from "valibot";

/** Each logs all that the one before it does. */
export const REQUEST_LOG_LEVELS = ["none", "errors", "changes", "all"] as const;
export type RequestLogLevel = (typeof REQUEST_LOG_LEVELS)[number];
export const DEFAULT_REQUEST_LOG: RequestLogLevel = "errors";

export const loggingSettings = {
  /** Which requests get a line in the Worker's log. */
  request_log: v.optional(v.picklist(REQUEST_LOG_LEVELS), DEFAULT_REQUEST_LOG),
};
