/** The types of opcode parameters. */
import * as v from "valibot";
import { isJsonObject, type JsonObject } from "../../json.ts";

export const nonEmpty = v.pipe(v.string(), v.nonEmpty());
export const whole = v.pipe(v.number(), v.safeInteger());
export const nonNegative = v.pipe(whole, v.minValue(0));
export const positive = v.pipe(whole, v.minValue(1));
export const dictionary = v.custom<JsonObject>(isJsonObject);

/** Null means the same as leaving it out. */
export const maybe = <Output>(schema: v.GenericSchema<unknown, Output>) =>
  v.pipe(
    v.nullish(schema),
    v.transform((value) => value ?? undefined),
  );

export const flag = (initial: boolean) => v.optional(v.boolean(), initial);
export const emptyDictionary = v.optional(dictionary, () => ({}));
export const shutdownTimeout = v.optional(nonNegative, 120);

/** Upstream's own daemons pass the uuid beside the name. */
export const namesInstance = { instance_name: v.string(), instance_uuid: maybe(nonEmpty) };
export const namesNode = { node_name: nonEmpty, node_uuid: maybe(nonEmpty) };
