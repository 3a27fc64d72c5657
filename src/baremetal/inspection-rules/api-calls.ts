/** The `api-call` action: a GET from the control plane, of whose answer only the status counts. */
import * as v from "valibot";
import { invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import { type JsonObject, plainValue } from "../../json.ts";
import { sleep } from "../../time.ts";
import { object } from "../conventions/scalars.ts";
import type { Action } from "./operations-schema.ts";

const RETRIED_STATUSES = [429, 500, 502, 503, 504];
const WRITTEN_ORIGINS = /(?<=")https?:\/\/[^"/?#{}\\]+(?=["/?#])/gi;

const amount = (least: number, most: number, usual: number) =>
  v.nullish(
    v.pipe(
      v.unknown(),
      v.transform((value) => (typeof value === "string" ? Number(value) : plainValue(value))),
      v.number(),
      v.minValue(least),
      v.maxValue(most),
    ),
    usual,
  );

const headerName = v.pipe(v.string(), v.regex(/^[\w!#$%&'*+.^`|~-]+$/, "expected a header's name"));
const headerValue = v.pipe(v.string(), v.regex(/^[\t -~]*$/, "expected one line of ASCII"));

const request = v.object({
  url: v.pipe(v.string(), v.check(URL.canParse, "expected a URL")),
  headers: v.nullish(v.pipe(object, v.record(headerName, headerValue)), {}),
  timeout: amount(0.001, 120, 5),
  retries: amount(0, 10, 3),
  backoff_factor: amount(0, 60, 0.3),
});

export type ApiCall = v.InferOutput<typeof request>;

/** The server must be one that the rule spells out: whoever boots on the network writes an inventory. */
export function planCall(args: JsonObject, action: Action): ApiCall {
  const call = parseInput(request, args, "arguments");
  const { origin, username, password } = new URL(call.url);
  const written = JSON.stringify(action).match(WRITTEN_ORIGINS) ?? [];
  if (!written.some((each) => URL.canParse(each) && new URL(each).origin === origin))
    throw invalid("Invalid url: expected http or https, with the host and port written out in the rule");
  if (username || password) throw invalid("Invalid url: credentials belong in an Authorization header");
  return call;
}

/** Undefined if there was no answer. */
async function statusOf({ url, headers, timeout }: ApiCall, deadline: number): Promise<number | undefined> {
  const signal = AbortSignal.timeout(Math.ceil(Math.max(1, Math.min(timeout * 1000, deadline - Date.now()))));
  // A redirect would take the headers to a server that the rule does not name.
  const response = await fetch(url, { headers, signal, redirect: "manual" }).catch(() => undefined);
  await response?.body?.cancel().catch(() => undefined);
  return response?.status;
}

/** Returns what went wrong, if anything. It tries no more after the deadline. */
export async function makeCall(call: ApiCall, deadline: number): Promise<string | undefined> {
  for (let retry = 0; ; retry++) {
    const status = await statusOf(call, deadline);
    if (status !== undefined && status < 300) return undefined;
    const waitMs = call.backoff_factor * 1000 * 2 ** retry;
    const mayPass = status === undefined || RETRIED_STATUSES.includes(status);
    if (!mayPass || retry >= call.retries || Date.now() + waitMs >= deadline)
      return status === undefined ? "The server does not answer." : `The server answered ${status}.`;
    await sleep(waitMs);
  }
}
