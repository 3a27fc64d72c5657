/** What an erase step returned, cut down for the audit trail. However much that is, it must not fail the step. */
import type { Erased } from "../../src/bridges/protocol/agent-commands.ts";

const MAX_TEXT_LENGTH = 200;
/** Half of what a command's result may take. */
const MAX_BYTES = 16 * 1024;

/** The agent's form is `{"/dev/sda": output}`, where its own hardware manager's output is null. */
export function erasedDisks(result: unknown, secrets: string[]): Erased | undefined {
  if (typeof result !== "object" || result === null || Array.isArray(result)) return undefined;
  const hidden = secrets.filter(Boolean).sort((one, other) => other.length - one.length);
  const mask = (text: string) => hidden.reduce((rest, secret) => rest.replaceAll(secret, "***"), text);
  const textOf = (output: unknown) =>
    typeof output === "string"
      ? mask(output)
      : JSON.stringify(output, (_key, value) => (typeof value === "string" ? mask(value) : value));
  const all = Object.entries(result).map(([name, output]) => ({
    name: mask(name).slice(0, MAX_TEXT_LENGTH),
    result: output === null ? null : textOf(output).slice(0, MAX_TEXT_LENGTH),
  }));
  let bytes = 0;
  const disks = all.filter((disk) => {
    bytes += Buffer.byteLength(JSON.stringify(disk)) + 1;
    return bytes <= MAX_BYTES;
  });
  return { disks, unlisted: all.length - disks.length };
}
