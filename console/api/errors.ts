import * as v from "valibot";
import { retryAfterMs } from "../../src/bridges/protocol/retry-after.ts";

/** An answer that is not a success. The status is 0 if none came. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly requestId: string | null = null,
    readonly retryAfterMs = 0,
  ) {
    super(message);
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]): boolean =>
  error instanceof ApiError && statuses.includes(error.status);

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

const message = v.object({ message: v.string() });

/** Ganeti escapes its messages for HTML, even in JSON. */
const ENTITIES: Record<string, string> = {
  "&amp;": "&",
  "&lt;": "<",
  "&gt;": ">",
  "&quot;": '"',
  "&#x27;": "'",
};

/** The sentence in an error of Ironic, of Neutron, of Keystone and Rackwire, or of Ganeti. */
const sentence = v.pipe(
  v.string(),
  v.parseJson(),
  v.union([
    v.pipe(
      v.object({ error_message: v.pipe(v.string(), v.parseJson(), v.object({ faultstring: v.string() })) }),
      v.transform((body) => body.error_message.faultstring),
    ),
    v.pipe(
      v.object({ NeutronError: message }),
      v.transform((body) => body.NeutronError.message),
    ),
    v.pipe(
      v.object({ error: message }),
      v.transform((body) => body.error.message),
    ),
    v.pipe(
      message,
      v.transform((body) => body.message.replace(/&[#\w]+;/g, (entity) => ENTITIES[entity] ?? entity)),
    ),
  ]),
);

export function errorFrom({ status, headers }: Response, body: string): ApiError {
  const parsed = v.safeParse(sentence, body);
  const text = parsed.success ? parsed.output : `The server answered with the status ${status}.`;
  return new ApiError(
    status,
    text,
    headers.get("x-openstack-request-id"),
    retryAfterMs(headers.get("Retry-After")),
  );
}
