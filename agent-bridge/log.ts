import { currentTrace } from "./trace.ts";

type Fields = Record<string, string | number | boolean | null | undefined>;

export type Log = Record<"info" | "warn" | "error", (message: string, fields?: Fields) => void>;

/** One JSON document a line. Fields are scalars, so that a command's arguments cannot be logged by accident. */
export function createLog(write: (line: string) => void): Log {
  const at = (level: string) => (message: string, fields?: Fields) =>
    write(JSON.stringify({ time: new Date().toISOString(), level, message, ...currentTrace(), ...fields }));
  return { info: at("info"), warn: at("warn"), error: at("error") };
}
