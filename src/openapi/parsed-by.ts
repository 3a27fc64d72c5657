import * as v from "valibot";

/** Ends a pipe whose code hides what it accepts, and names the schema that the OpenAPI document gives for it. */
export const parsedBy = <Value>(schema: v.GenericSchema) =>
  v.metadata<Value, { parsedBy: v.GenericSchema }>({ parsedBy: schema });
