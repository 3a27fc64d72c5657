/** `properties.capabilities`, which is written back as `key:value,key:value`. */
import { invalid } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { readCapabilities } from "../drivers/instance-info.ts";

/** Undefined removes a capability. */
export function withCapabilities(properties: JsonObject, changes: Record<string, string | undefined>) {
  for (const [name, value = ""] of Object.entries(changes)) {
    if (!/^[^\s:,{]+$/.test(name) || /[,\n\r]/.test(value))
      throw invalid("A capability's name is one word with no colon or comma, and its value has no comma.");
  }
  const { capabilities: old, ...others } = properties;
  const pairs = Object.entries({ ...readCapabilities("properties", old), ...changes });
  const capabilities = pairs
    .flatMap(([name, value]) => (value === undefined ? [] : `${name}:${value}`))
    .join();
  return capabilities ? { ...properties, capabilities } : others;
}
