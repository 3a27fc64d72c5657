/** Hides the secrets in a user's document, which are known by their keys. */
import { isJsonObject, type JsonObject } from "../../json.ts";

const MASK = "******";
const SECRET_KEY =
  /password|passphrase|(admin|new)_?pass|pswd|secret|token|configdrive|(private|encrypted|ssl|fernet|kg|auth|priv)_?key/i;

function maskValue(value: unknown, key: string): unknown {
  if (isJsonObject(value)) return masked(value);
  if (SECRET_KEY.test(key)) return MASK;
  return Array.isArray(value) ? value.map((item) => maskValue(item, "")) : value;
}

export const masked = (document: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(document).map(([key, value]) => [key, maskValue(value, key)]));

export const maskedSteps = <Step extends { args: JsonObject }>(steps: Step[]): Step[] =>
  steps.map((step) => ({ ...step, args: masked(step.args) }));
