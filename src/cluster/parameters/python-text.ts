import { isJsonObject } from "../../json.ts";
import { shown } from "./typing.ts";

/** Some results of upstream are Python's own text for a value. */
export function pythonText(value: unknown): string {
  if (typeof value === "string") return `'${value.replace(/['\\]/g, "\\$&")}'`;
  if (Array.isArray(value)) return `[${value.map(pythonText).join(", ")}]`;
  if (!isJsonObject(value)) return shown(value);
  const entries = Object.entries(value).map(([name, inner]) => `${pythonText(name)}: ${pythonText(inner)}`);
  return `{${entries.join(", ")}}`;
}
