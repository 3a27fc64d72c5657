/**
 * `driver_info` and `instance_info` are stored masked, so that no view, list or log can show a secret by
 * mistake. The unmasked document is sealed in a column beside each, and opened only to reach the hardware.
 */
import type { Env } from "../../env.ts";
import { isJsonObject, type JsonObject, parseJson, sameJson } from "../../json.ts";
import { open, seal } from "../../secrets/sealing.ts";
import type { Node } from "./store.ts";

export const MASK = "******";

const SEALED_IN = { driver_info: "driver_secrets", instance_info: "instance_secrets" } as const;
type Secretive = keyof typeof SEALED_IN;

const SECRET_KEY =
  /password|passphrase|(admin|new)_?pass|pswd|secret|token|configdrive|(private|encrypted|ssl|fernet|kg|auth|priv)_?key|^image_url$/i;
const URL_PASSWORD = /^([a-z][a-z0-9+.-]{0,15}:\/\/[^/:@]*:)[^/]*@/i;

function mask(value: unknown, key = ""): unknown {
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
  if (Array.isArray(given) && Array.isArray(previous))
    return given.map((item, at) => restore(item, previous[at]));
  if (!isJsonObject(given) || !isJsonObject(previous)) return given;
  const kept = (name: string) => (Object.hasOwn(previous, name) ? previous[name] : undefined);
  return Object.fromEntries(
    Object.entries(given).map(([name, item]) => [name, restore(item, kept(name), name)]),
  );
}

export async function reveal(env: Env, node: Node, field: Secretive): Promise<JsonObject> {
  const sealed = node[SEALED_IN[field]];
  const opened = sealed === null ? node[field] : parseJson(await open(env, `${node.uuid}/${field}`, sealed));
  return isJsonObject(opened) ? opened : {};
}

/** The same changes, with their secrets masked and sealed. */
export async function conceal(env: Env, node: Node, changes: Partial<Node>): Promise<Partial<Node>> {
  const concealed = { ...changes };
  for (const field of ["driver_info", "instance_info"] as const) {
    const given = changes[field];
    if (!given) continue;
    // Without a mask nothing is kept, so new secrets can be set even when the old ones' key is lost.
    const whole = JSON.stringify(given).includes(MASK)
      ? restore(given, await reveal(env, node, field))
      : given;
    const masked = mask(whole);
    concealed[field] = isJsonObject(masked) ? masked : {};
    concealed[SEALED_IN[field]] = sameJson(masked, whole)
      ? null
      : await seal(env, `${node.uuid}/${field}`, JSON.stringify(whole));
  }
  return concealed;
}
