/** Each API says who may read its own entries, under the rules that guard what they tell of. */
import type { Context } from "../context.ts";
import type { Caller } from "../identity/authenticate.ts";
import type { JsonObject } from "../json.ts";
import type { Access } from "../policy/access.ts";

/** An entry, as it was stored. */
export interface Logged {
  type: string;
  resourceId: string;
  /** The owner, then the lessee or the parent's owner. */
  projects: (string | null)[];
  actor: string | null;
  payload: JsonObject;
}

export interface Viewer extends Context {
  caller: Caller;
  /** Under the rules of every API. */
  access: Pick<Access, "allows">;
}

export interface Viewpoint {
  /** It may see entries of projects other than the viewer's own. */
  isWide: boolean;
  /** The payload as the viewer may see it. Undefined if the viewer may not know of the entry. */
  view(entry: Logged): JsonObject | undefined;
}

export interface Audience {
  /** Whether entries of this type are its to judge. */
  claims(type: string): boolean;
  open(viewer: Viewer): Viewpoint | Promise<Viewpoint>;
}

/** What a timeline is about. */
export interface Subject {
  id: string;
  name: string | null;
  /** What else entries know it by. */
  aliases?: string[];
}

/** The value under the longest prefix of the type. */
export const byPrefix = <Value>(table: Record<string, Value>, type: string): Value | undefined =>
  Object.entries(table)
    .filter(([prefix]) => type.startsWith(prefix))
    .sort(([one], [other]) => other.length - one.length)[0]?.[1];
