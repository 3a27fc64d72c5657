/** The state folder of a local start. Its layout and `secrets.json` are stored formats. */
import { randomBytes, randomUUID } from "node:crypto";
import { mkdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import * as v from "valibot";
import { replaceFile } from "../../agent-bridge/durable-file.ts";

export const DEFAULT_STATE_DIRECTORY = ".rackwire";
export const CLOUDS_FILE = "clouds.yaml";
export const CLOUD_NAME = "rackwire";

const secretsSchema = v.looseObject({
  /** As `RACKWIRE_SECRET_KEYS` lists them. Without these, stored BMC passwords cannot be read. */
  keys: v.pipe(v.array(v.string()), v.nonEmpty()),
  /** The first password of `admin`, or that of the last reset. */
  adminPassword: v.string(),
  /** Rackwire made it up, so its user has to be told. */
  adminPasswordGenerated: v.optional(v.boolean()),
  /** As `RACKWIRE_ADMIN_RESET`. */
  adminReset: v.optional(v.string()),
  tls: v.optional(v.object({ key: v.string(), cert: v.string() })),
});

export type Secrets = v.InferOutput<typeof secretsSchema>;

export interface State {
  path(name: string): string;
  secrets: Secrets;
  /** Whether this start made the secrets. */
  fresh: boolean;
  keep(more: Partial<Secrets>): Promise<void>;
}

export async function createStateDirectory(directory: string): Promise<void> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
}

async function readSecrets(path: string): Promise<Secrets | undefined> {
  const text = await readFile(path, "utf8").catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
  });
  if (text === undefined) return undefined;
  const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), secretsSchema), text);
  if (parsed.success) return parsed.output;
  throw new Error(
    `${path} is damaged. Restore it from a backup: it holds the key to the stored BMC passwords.`,
  );
}

const passwordOrRandom = (given: string | undefined) => ({
  adminPassword: given || randomBytes(12).toString("hex"),
  adminPasswordGenerated: !given,
});

/** Has the Worker restore the user `admin`, with this password. */
export const resetAdmin = (state: State, password: string | undefined): Promise<void> =>
  state.keep({ ...passwordOrRandom(password), adminReset: randomUUID() });

export async function openState(directory: string, firstPassword: string | undefined): Promise<State> {
  const path = (name: string) => join(directory, name);
  const stored = await readSecrets(path("secrets.json"));
  const secrets = stored ?? {
    keys: [randomBytes(32).toString("base64")],
    ...passwordOrRandom(firstPassword),
  };
  const keep = (more: Partial<Secrets>) =>
    replaceFile(path("secrets.json"), JSON.stringify(Object.assign(secrets, more), null, 2));
  if (!stored) await keep({});
  return { path, secrets, fresh: !stored, keep };
}
