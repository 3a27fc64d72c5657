/** The Worker's log: one JSON document a line, which always starts with the same fields. */

export type Level = "info" | "warning" | "error";

/** The ids by which the lines of one request are found. */
export interface RequestIds {
  requestId: string;
  /** The client's own `X-OpenStack-Request-ID`. */
  globalRequestId?: string | undefined;
}

/** Scalars, so that a body or a row cannot be logged by accident. */
type Fields = Record<string, string | number | boolean | null | undefined>;

const METHODS = { info: "log", warning: "warn", error: "error" } as const;

export function log(level: Level, ids: RequestIds, message: string, fields: Fields = {}): void {
  const line = {
    time: new Date().toISOString(),
    level,
    message,
    request_id: ids.requestId,
    global_request_id: ids.globalRequestId,
    ...fields,
  };
  console[METHODS[level]](JSON.stringify(line));
}
