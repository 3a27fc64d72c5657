import * as v from "valibot";
import { isJsonObject, type JsonObject } from "../../json.ts";
import { parsedBy } from "../../openapi/parsed-by.ts";
import * as is from "../conventions/scalars.ts";

/** As a user sends it. A stored one has the type `vlan` and a number. */
export interface Subport {
  port_id: string;
  segmentation_type?: unknown;
  segmentation_id?: unknown;
}

/** The type and the id of the port's own network. */
export const INHERIT = "inherit";

export const missingSegmentation = (subport: unknown): string =>
  `Invalid subport details ${is.quoted(subport)}: missing segmentation information. Must specify both segmentation_id and segmentation_type`;

const hasPort = (item: JsonObject): item is JsonObject & Subport => v.is(is.uuid, item.port_id);

/** The subports, or what is wrong with them. One may name only its port, which is enough to remove it. */
export function readSubports(given: unknown): Subport[] | string {
  if (!Array.isArray(given)) return `Invalid data format for subports: ${is.quoted(given)} is not a list`;
  const subports = new Map<string, Subport>();
  const segmentations = new Set<string>();
  for (const item of given) {
    if (!isJsonObject(item)) return `Invalid data format for subport: ${is.quoted(item)} is not a dict`;
    if (!("port_id" in item)) return "A valid port UUID must be specified";
    const { port_id: port, segmentation_type: type, segmentation_id: id = null } = item;
    if (!hasPort(item)) return `Invalid UUID for subport: ${is.quoted(port)}`;
    if (subports.has(item.port_id)) return `Non unique UUID for subport: '${port}'`;
    subports.set(item.port_id, item);
    if (type === INHERIT || Object.keys(item).length === 1) continue;
    if (!type || id === null) return missingSegmentation(item);
    const segmentation = JSON.stringify([type, id]);
    if (segmentations.has(segmentation))
      return `Segmentation ID ${is.quoted(id)} for '${port}' is not unique`;
    segmentations.add(segmentation);
  }
  return [...subports.values()];
}

export const subportList: is.Schema<Subport[]> = v.pipe(
  v.unknown(),
  v.rawTransform(({ dataset, addIssue, NEVER }) => {
    const read = readSubports(dataset.value);
    if (typeof read !== "string") return read;
    addIssue({ message: read });
    return NEVER;
  }),
  parsedBy(
    v.array(
      v.object({
        port_id: is.uuid,
        segmentation_type: v.optional(v.picklist(["vlan", INHERIT])),
        segmentation_id: v.nullish(is.integer()),
      }),
    ),
  ),
);
