/** The `[credentials.NAME]` tables: BMC accounts whose passwords never leave this host. */

import * as v from "valibot";
import { ConfigError, NOT_UTF8, readTextFile } from "../config-file.ts";
import { network, text } from "../config-schema.ts";

export const credential = v.strictObject({
  username: v.optional(text),
  password_file: text,
  networks: v.pipe(
    v.array(network, 'must be a list, as in ["10.0.0.0/24"]'),
    v.nonEmpty("must list the addresses that the password may be sent to"),
  ),
});

export const credentialsConfig = v.record(
  v.pipe(
    v.string(),
    v.regex(/^[\w.-]{1,64}$/, "must be named with letters, digits, dots, dashes and underscores"),
  ),
  credential,
  "must be tables, as in [credentials.NAME]",
);

export type Credentials = v.InferOutput<typeof credentialsConfig>;

/** Spaces may be part of a password, so only the line's end and blank lines are dropped. */
export function readPassword(path: string): string {
  const password = readTextFile(path).replace(/[\r\n]\s*$/, "");
  if (password.includes("\uFFFD")) throw new ConfigError(NOT_UTF8);
  if (/^[^\r\n\0]+$/.test(password)) return password;
  throw new ConfigError("must hold the password alone, on one line");
}
