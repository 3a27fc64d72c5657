/** Moves each schema that has a title to the document's components, so that a generator makes one type of it. */
import { sameJson } from "../json.ts";
import { mapChildren } from "./conversion.ts";
import type { Properties, Schema } from "./shapes.ts";

export class Components {
  readonly schemas: Properties = {};

  refer = (schema: Schema): Schema => {
    const { required, "x-since": since, ...rest } = mapChildren(schema, this.refer);
    const own = required?.length ? { ...rest, required } : rest;
    const { title } = schema;
    const here = since === undefined ? {} : { "x-since": since };
    if (title === undefined) return { ...own, ...here };
    this.schemas[title] ??= own;
    if (!sameJson(this.schemas[title], own)) throw new Error(`Two schemas are named ${title}`);
    return { $ref: `#/components/schemas/${title}`, ...here };
  };
}
