import type { Scenario } from "../../differential/dialect.ts";

export type Line = string | [line: string, body?: unknown, headers?: Record<string, string>];

/** Sends each line in turn. */
export const script =
  (...lines: Line[]): Scenario =>
  async (session) => {
    for (const each of lines) {
      const [line, body, headers] = typeof each === "string" ? [each] : each;
      await session.send(line, body, null, headers);
    }
  };

/** The same request with each body. */
export const each = (line: string, ...bodies: unknown[]): Line[] => bodies.map((body) => [line, body]);

/** Names do not resolve in the sandbox. */
export const UNCHECKED = { name_check: false, ip_check: false };

export const instance = (name: string, more: object = {}) => ({
  mode: "create",
  name,
  os: "noop",
  disk_template: "diskless",
  disks: [],
  nics: [],
  ...UNCHECKED,
  ...more,
});

/** On node2, unless `more` says otherwise. */
export const create = (name: string, more: object = {}, query = ""): Line => [
  `POST /2/instances${query}`,
  { __version__: 1, ...instance(name, { pnode: "node2", ...more }) },
];

export const withFiles = (...sizes: number[]) => ({
  disk_template: "file",
  disks: sizes.map((size) => ({ size })),
});
