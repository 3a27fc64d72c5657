/** Calls the public APIs as the signed-in user. */
import { authHeaders, checkSession } from "../session/store.ts";
import { ApiError, hasStatus } from "./errors.ts";
import { type RequestOptions, send } from "./send.ts";

/** `crypto.randomUUID` is missing on plain HTTP. */
const randomKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** The keys of creates that may have taken effect, so that submitting the form again makes no second object. */
const unanswered = new Map<string, string>();
/** After this, the same request is taken for a new wish. */
const UNANSWERED_MS = 10 * 60_000;

function keepKey(create: string, key: string): void {
  unanswered.set(create, key);
  setTimeout(() => unanswered.get(create) === key && unanswered.delete(create), UNANSWERED_MS);
}

async function request<Body>(method: string, path: string, body: unknown, options: RequestOptions = {}) {
  const create = method === "POST" ? JSON.stringify([path, body]) : "";
  const key = create && (unanswered.get(create) ?? randomKey());
  const headers = {
    "X-OpenStack-Ironic-API-Version": "latest",
    ...(key && { "Idempotency-Key": key }),
    ...authHeaders(),
    ...options.headers,
  };
  const attempt = () => send<Body>(method, path, body, { ...options, headers });
  try {
    // The key makes it safe to repeat a create whose answer was lost.
    const answer = await attempt().catch((error) =>
      method === "POST" && hasStatus(error, 0) ? attempt() : Promise.reject(error),
    );
    unanswered.delete(create);
    return answer.body;
  } catch (error) {
    const isRefusal = error instanceof ApiError && error.status >= 400 && error.status < 500;
    if (hasStatus(error, 401)) void checkSession();
    else if (isRefusal) unanswered.delete(create);
    else if (key) keepKey(create, key);
    throw error;
  }
}

interface Paged {
  next?: string | null;
  links?: { next?: string | null };
}

/** Every item under `key`, through all the pages, in whichever way the API links them. */
async function list<Item>(path: string, key: string, options?: RequestOptions): Promise<Item[]> {
  const items: Item[] = [];
  for (let next: string | null | undefined = path; next; ) {
    const page: Paged & Record<string, unknown> = await request("GET", next, undefined, options);
    // As in `send`, the caller names the items' type.
    items.push(...(page[key] as Item[]));
    const links = page[`${key}_links`] as { rel: string; href: string }[] | undefined;
    next = page.next ?? page.links?.next ?? links?.find(({ rel }) => rel === "next")?.href;
  }
  return items;
}

const withBody =
  (method: string) =>
  <Body = void>(path: string, body?: unknown, options?: RequestOptions) =>
    request<Body>(method, path, body, options);

export const api = {
  get: <Body>(path: string, options?: RequestOptions) => request<Body>("GET", path, undefined, options),
  list,
  post: withBody("POST"),
  put: withBody("PUT"),
  patch: withBody("PATCH"),
  delete: withBody("DELETE"),
};

/** Escapes each value: path`/v1/nodes/${name}`. */
export const path = (parts: TemplateStringsArray, ...values: (string | number)[]): string =>
  String.raw({ raw: parts }, ...values.map(encodeURIComponent));

/** Adds the parameters that have a value. */
export function withQuery(
  base: string,
  parameters: Record<string, string | number | boolean | null | undefined>,
): string {
  const given = Object.entries(parameters).filter(([, value]) => value != null && value !== "");
  const query = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return query ? `${base}${base.includes("?") ? "&" : "?"}${query}` : base;
}
