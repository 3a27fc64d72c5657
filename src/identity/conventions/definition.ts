/** The fields that the identity API's resources share. */
import * as v from "valibot";
import { document, flag, json, optionalText, text } from "../../resources/field.ts";

export const DEFAULT_DOMAIN_ID = "default";

/** Keystone's ids are UUIDs without their dashes. */
export const newId = (): string => crypto.randomUUID().replaceAll("-", "");

export const words = (longest: number) =>
  v.pipe(
    v.string(),
    v.maxLength(longest),
    v.regex(/^[^\p{Cc}\p{Cs}]*$/u, "it cannot hold control characters"),
    v.regex(/\S/, "it cannot be blank"),
  );

export const secretText = v.pipe(v.string(), v.nonEmpty("it cannot be empty"), v.maxLength(4096));

/** Shown as `id`. The table's own `id` only orders the rows. */
export const id = text({ unique: true });
export const name = (longest: number) => text({ input: words(longest), required: true, filter: 0 });
export const enabled = flag(true, { input: v.boolean(), filter: 0 });
export const description = optionalText({ input: v.nullable(v.pipe(v.string(), v.maxLength(4096))) });
export const tags = json<string[]>([], { input: v.pipe(v.array(words(255)), v.maxLength(80)) });
/** Attributes that the API does not define, such as a user's `email`. They are kept and shown. */
export const extra = document({ internal: true });

export const options = json<{ immutable?: boolean | null | undefined }>(
  {},
  { input: v.strictObject({ immutable: v.nullish(v.boolean()) }) },
);

/** A field of Keystone's for a feature that is not here: it is always null. */
export const unsupported = (feature: string) =>
  optionalText({ virtual: true, input: v.null(`${feature} are not supported`) });
