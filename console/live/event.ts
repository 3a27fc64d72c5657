export interface RackwireEvent {
  id: number;
  type: string;
  time: string;
  resource_id: string;
  resource_name: string | null;
  related_id: string | null;
  projects: string[];
  actor: string | null;
  actor_name: string | null;
  request_id: string;
  summary: string;
  level: "info" | "warning" | "error";
  payload: Record<string, unknown>;
}

/** Types, each whole or ending in `*`, or a test of one's own. */
export type EventFilter = readonly string[] | ((event: RackwireEvent) => boolean);

export const matches = (filter: EventFilter, event: RackwireEvent): boolean =>
  typeof filter === "function"
    ? filter(event)
    : filter.some((type) =>
        type.endsWith("*") ? event.type.startsWith(type.slice(0, -1)) : event.type === type,
      );

/** The events of one resource, and of what hangs on it. */
export const about =
  (id: string | undefined): EventFilter =>
  (event) =>
    event.resource_id === id || event.related_id === id;
