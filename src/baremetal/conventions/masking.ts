/**
 * A user's document that may hold secrets is stored masked, so that no view, list or log can show one by
 * mistake. The unmasked document is sealed in a column beside it, which is null if masking hid nothing.
 */
import type { Env } from "../../env.ts";
import { isJsonObject, ownValue, parseJson, sameJson } from "../../json.ts";
import { open, seal } from "../../secrets/sealing.ts";

export const MASK = "******";

const SECRET_KEY =
  /password|passphrase|(admin|new)_?pass|pswd|secret|token|configdrive|(private|encrypted|ssl|fernet|kg|auth|priv)_?key|^image_url$/i;
const URL_PASSWORD = /^([a-z][a-z0-9+.-]{0,15}:\/\/[^/:@]*:)[^/]*@/i;

export function mask(value: unknown, key = ""): unknown {
  if (value !== null && SECRET_KEY.test(key)) return MASK;
  if (typeof value === "string") return value.replace(URL_PASSWORD, `$1${MASK}@`);
  if (Array.isArray(value)) return value.map((item) => mask(item));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mask(item, name)]));
}

/** Clients write back what they read. A value that is still its own mask keeps the secret behind it. */
function restore(given: unknown, previous: unknown, key = ""): unknown {
  if (previous === undefined) return given;
  if (sameJson(given, mask(previous, key))) return previous;
  if (Array.isArray(given) && Array.isArray(previous)) {
    // An item may have moved, so one that does not fit its place is known by its mask.
    const byMask = new Map(previous.map((item) => [JSON.stringify(mask(item)), item]));
    const moved = (item: unknown, at: number) =>
      sameJson(item, mask(previous[at])) ? undefined : byMask.get(JSON.stringify(item));
    return given.map((item, at) => moved(item, at) ?? restore(item, previous[at]));
  }
  if (!isJsonObject(given) || !isJsonObject(previous)) return given;
  const kept = (name: string) => ownValue(previous, name);
  return Object.fromEntries(
    Object.entries(given).map(([name, item]) => [name, restore(item, kept(name), name)]),
  );
}

/** Binds a field to the column that holds its sealed form. List the pair in `resealing.ts` too. */
export function maskedField<Field extends string, Column extends string>(field: Field, column: Column) {
  type Holder = Record<Field, unknown> & Record<Column, string | null> & { uuid: string };
  const owner = (row: Holder) => `${row.uuid}/${field}`;

  async function reveal<Row extends Holder>(env: Env, row: Row): Promise<Row[Field]> {
    const sealed = row[column];
    // `conceal` sealed a value of this field.
    return sealed === null ? row[field] : (parseJson(await open(env, owner(row), sealed)) as Row[Field]);
  }

  /** The values of the field and its column that store `given`. */
  async function conceal<Row extends Holder>(env: Env, row: Row, given: Row[Field]): Promise<Partial<Row>> {
    // Without a mask nothing is kept, so new secrets can be set even when the old ones' key is lost.
    const whole = JSON.stringify(given).includes(MASK) ? restore(given, await reveal(env, row)) : given;
    const masked = mask(whole);
    const sealed = sameJson(masked, whole) ? null : await seal(env, owner(row), JSON.stringify(whole));
    // Computed keys lose their names, and a mask has the shape of what it hides.
    return { [field]: masked, [column]: sealed } as Partial<Row>;
  }

  return { reveal, conceal };
}

export const maskedSteps = maskedField("steps", "secrets");
