/** The objects that an inventory asks for. */
import { createHash } from "node:crypto";
import { toUuid } from "../../src/baremetal/conventions/scalars.ts";
import type { JsonObject } from "../../src/json.ts";
import type { Place } from "./written.ts";

export interface Wanted {
  /** As it will be posted, but for the ids of what it belongs to. */
  body: JsonObject;
  /** Where a field, or a key as in `driver_info.ipmi_port`, was written. Without one: where the object was. */
  placeOf(field?: string): Place;
}

export interface WantedPort extends Wanted {
  group?: Wanted;
}

export interface WantedNode extends Wanted {
  traits: string[];
  ports: WantedPort[];
  portgroups: Wanted[];
  chassis?: Wanted;
}

export interface Inventory {
  chassis: Wanted[];
  nodes: WantedNode[];
}

export const labelOf = ({ body }: Wanted): string => String(body.name ?? body.uuid);

/** For an object with no name or UUID of its own, so that a second run finds what the first one made. */
export function derivedUuid(...seed: unknown[]): string | undefined {
  const hex = createHash("sha256").update(JSON.stringify(seed)).digest("hex");
  return toUuid(`${hex.slice(0, 12)}8${hex.slice(13, 16)}8${hex.slice(17, 32)}`);
}
