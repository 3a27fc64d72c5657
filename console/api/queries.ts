/** Reading and changing, as hooks. A query names the events that outdate it, and is then fetched again. */
import { notifications } from "@mantine/notifications";
import { keepPreviousData, QueryClient, useMutation, useQuery } from "@tanstack/react-query";
import type { EventFilter } from "../live/event.ts";
import { api } from "./client.ts";
import { ApiError, hasStatus, messageOf } from "./errors.ts";

declare module "@tanstack/react-query" {
  interface Register {
    /** `patched` says that the page keeps the query current itself, so an action does not reload it. */
    queryMeta: { live?: EventFilter; patched?: boolean };
  }
}

export const createQueryClient = () =>
  new QueryClient({
    defaultOptions: {
      // A server on this host or this LAN answers even when the browser thinks that it is offline.
      queries: {
        networkMode: "always",
        refetchOnWindowFocus: false,
        retry: (failures, error) => failures < 2 && hasStatus(error, 0, 502, 503, 504),
        retryDelay: (failures, error) =>
          Math.max(1000 * 2 ** failures, error instanceof ApiError ? error.retryAfterMs : 0),
      },
      mutations: { networkMode: "always" },
    },
  });

interface ReadOptions {
  live?: EventFilter;
  enabled?: boolean;
  /** For what changes with no event, in milliseconds. */
  refetchInterval?: number | false;
  /** Shows the last path's answer until this one's has come. */
  keepPrevious?: boolean;
}

const queryOptions = ({ live, keepPrevious, ...rest }: ReadOptions) => ({
  ...rest,
  meta: { live },
  placeholderData: keepPrevious ? keepPreviousData : undefined,
});

/** `useGet<Node>(path`/v1/nodes/${id}`, { live: ["baremetal.node.*"] })`. Its key is `[path]`. */
export const useGet = <Body>(path: string, options: ReadOptions = {}) =>
  useQuery<Body>({
    queryKey: [path],
    queryFn: ({ signal }) => api.get(path, { signal }),
    ...queryOptions(options),
  });

/** `useList<Network>("/v2.0/networks", "networks")`, with every page. Its key is `[path, key]`. */
export const useList = <Item>(path: string, key: string, options: ReadOptions = {}) =>
  useQuery<Item[]>({
    queryKey: [path, key],
    queryFn: ({ signal }) => api.list(path, key, { signal }),
    ...queryOptions(options),
  });

export const notifySuccess = (message: string) =>
  notifications.show({ message, color: "teal", role: "status" });

export const notifyFailure = (error: unknown, title = "That did not work") =>
  notifications.show({ title, message: messageOf(error), color: "red", autoClose: 12_000 });

interface ActionOptions<Input, Result> {
  /** Shown when it has worked. */
  success?: string | ((result: Result, input: Input) => string);
  /** The caller shows `error` itself, as a form does. Otherwise it is a notification. */
  inlineError?: boolean;
  onSuccess?(result: Result, input: Input): void;
}

const reloadQueries = (client: QueryClient) =>
  void client.invalidateQueries({ predicate: ({ meta }) => !meta?.patched });

/** A change. Afterwards the page's queries are fetched again, whether or not the event stream is up. */
export const useAction = <Input = void, Result = unknown>(
  run: (input: Input) => Promise<Result>,
  { success, inlineError, onSuccess }: ActionOptions<Input, Result> = {},
) =>
  useMutation({
    mutationFn: (input: Input) => run(input),
    onSuccess(result, input) {
      if (success) notifySuccess(typeof success === "string" ? success : success(result, input));
      onSuccess?.(result, input);
    },
    onError: (error) => inlineError || notifyFailure(error),
    onSettled: (_result, _error, _input, _context, { client }) => reloadQueries(client),
  });
