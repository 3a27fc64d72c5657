import type { Scenario } from "../../differential/dialect.ts";
import type { Request } from "../../differential/server.ts";

export type Line = [line: string, body?: unknown, ...versions: Request["version"][]];

/** Sends each line in turn, at each of its versions or else at the latest. */
export const script =
  (...lines: Line[]): Scenario =>
  async (session) => {
    for (const [line, body, ...versions] of lines) {
      for (const version of versions.length > 0 ? versions : ["latest"])
        await session.send(line, body, version);
    }
  };

export const get = (path: string, ...versions: number[]): Line => [`GET ${path}`, undefined, ...versions];
export const set = (path: string, fields: object, ...versions: number[]): Line => [
  `PATCH ${path}`,
  Object.entries(fields).map(([field, value]) => ({ op: "add", path: `/${field}`, value })),
  ...versions,
];
export const unset = (path: string, field: string, ...versions: number[]): Line => [
  `PATCH ${path}`,
  [{ op: "remove", path: `/${field}` }],
  ...versions,
];
/** Each body in turn, each followed by a look at what it did. */
export const each = (line: string, bodies: unknown[], look?: string): Line[] =>
  bodies.flatMap((body): Line[] => (look ? [[line, body], get(look)] : [[line, body]]));
