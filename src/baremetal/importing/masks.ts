/** Ironic shows a secret as a mask. Stored as it came, the mask would become the password. */
import type { Dropped } from "../../imports/interface.ts";
import { isJsonObject, type JsonObject } from "../../json.ts";
import { MASK, mask } from "../conventions/masking.ts";

/** Ironic also masks within text, as in `password=******`. */
const isMasked = (value: unknown) => typeof value === "string" && value.includes(MASK);

const member = (holder: unknown, key: string) =>
  isJsonObject(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined;

function unmask(value: unknown, known: unknown, path: string, lost: string[]): unknown {
  if (isMasked(value)) {
    if (known !== undefined && known !== null && !isMasked(known)) return known;
    lost.push(path);
    return undefined;
  }
  if (Array.isArray(value)) {
    // A secret must not pass to another step that has taken its place.
    const twin = (item: unknown, at: number) =>
      Array.isArray(known) && member(known[at], "step") === member(item, "step") ? known[at] : undefined;
    return value
      .map((item, at) => unmask(item, twin(item, at), `${path}.${at}`, lost))
      .filter((item) => item !== undefined);
  }
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value)
      .map(([key, item]) => [key, unmask(item, member(known, key), `${path}.${key}`, lost)])
      .filter(([, item]) => item !== undefined),
  );
}

const RESCUED = "The source masks it. The rescue system keeps its password.";
const REASONS: Record<string, string> = {
  "instance_info.configdrive":
    "The source masks it. The instance keeps its drive, but a rebuild needs a new one.",
  "instance_info.rescue_password": RESCUED,
  "instance_info.hashed_rescue_password": RESCUED,
  "instance_info.image_url": "The source masks it. A rebuild uses image_source.",
};

/** Each mask gives way to what Rackwire knows at that place already, or else is left out. */
export function withoutMasks<Document>(field: string, given: Document, known: unknown, dropped: Dropped[]) {
  const lost: string[] = [];
  const whole = unmask(given, known, field, lost);
  for (const path of lost)
    dropped.push({ field: path, reason: REASONS[path] ?? "The source masks it. Give it with --secrets." });
  // Only members are replaced or left out.
  return whole as Document;
}

/** For a document that has no sealed form. `lost` gains the paths of what is left out. */
export const withoutSecrets = (field: string, given: JsonObject, lost: string[] = []): JsonObject =>
  Object(unmask(mask(given), undefined, field, lost));
