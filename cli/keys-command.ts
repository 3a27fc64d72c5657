/** Rotation of the keys that seal stored secrets, and from which the keys that sign tokens derive. */
import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { Command } from "commander";
import * as v from "valibot";
import { lockStateDirectory } from "../agent-bridge/state-lock.ts";
import { Client } from "./client.ts";
import { connect } from "./cloud.ts";
import { startControlPlane } from "./serve/control-plane.ts";
import { takeRestorePoint } from "./serve/restore-points.ts";
import { DEFAULT_STATE_DIRECTORY, openState, type State } from "./serve/state.ts";

const PATH = "/rackwire/v1/keys";

const statusSchema = v.object({
  keys: v.array(v.object({ id: v.string(), secrets: v.number() })),
  remaining: v.number(),
  unreadable: v.number(),
});
const batchSchema = v.object({ ...statusSchema.entries, resealed: v.number() });

/** Fails if any secret cannot be read, so that a script goes no further. */
function report({ keys, remaining, unreadable }: v.InferOutput<typeof statusSchema>): void {
  for (const [at, { id, secrets }] of keys.entries())
    console.log(`${id}  ${at === 0 ? "seals" : "older"}  secrets: ${secrets}`);
  if (unreadable > 0) {
    throw new Error(
      `secrets under a key that is no longer set: ${unreadable}. Put that key back after the first, and reseal; or set those secrets again.`,
    );
  }
  console.log(
    remaining > 0
      ? `Secrets still under older keys: ${remaining}. Keep those keys until \`rackwire keys reseal\` has moved them.`
      : "Every secret is under the first key.",
  );
}

async function resealAll(client: Client): Promise<void> {
  for (;;) {
    const batch = await client.read(batchSchema, "POST", `${PATH}/reseal`);
    if (batch.resealed > 0) console.log(`Resealed ${batch.resealed}; ${batch.remaining} to go.`);
    if (batch.remaining === 0) return report(batch);
    if (batch.resealed === 0)
      throw new Error(
        `secrets that stay under older keys: ${batch.remaining}. Keep those keys, and try again.`,
      );
  }
}

/** A running Rackwire would go on with the keys that it started with. */
async function whileStopped(folder: string, work: (state: State) => Promise<void>): Promise<void> {
  const directory = resolve(folder);
  if (!existsSync(join(directory, "secrets.json")))
    throw new Error(`${directory} is not a state folder: it has no secrets.json. Check --state.`);
  const release = await lockStateDirectory(directory, `Rackwire is using ${directory}. Stop it first.`);
  try {
    await work(await openState(directory, undefined));
  } finally {
    await release();
  }
}

async function rotate(state: State): Promise<void> {
  await state.keep({ keys: [randomBytes(32).toString("base64"), ...state.secrets.keys] });
  console.log(
    "A new key seals and signs from the next start. The older keys work until `rackwire keys retire`.",
  );
}

/** Runs the Worker on a private port for as long as it takes to reseal: no key goes while a secret needs it. */
async function retire(state: State): Promise<void> {
  const { keys } = state.secrets;
  if (keys.length === 1)
    throw new Error("there is no older key to retire. Run `rackwire keys rotate` first.");
  const localToken = randomBytes(32).toString("hex");
  const buildDirectory = dirname(fileURLToPath(import.meta.url));
  await takeRestorePoint(state, buildDirectory);
  const plane = await startControlPlane({
    buildDirectory,
    dataDirectory: state.path("data"),
    host: "127.0.0.1",
    port: 0,
    variables: { RACKWIRE_SECRET_KEYS: keys.join(","), RACKWIRE_LOCAL_TOKEN: localToken },
    isReady: () => false,
    onExit: () => undefined,
  });
  try {
    await resealAll(new Client(`http://127.0.0.1:${plane.port}`, { Authorization: `Bearer ${localToken}` }));
  } finally {
    await plane.stop();
  }
  await state.keep({ keys: keys.slice(0, 1) });
  console.log(
    "The older keys are gone, and their tokens are refused. Earlier backups need their own secrets.json.",
  );
}

export function keysCommand(env: NodeJS.ProcessEnv): Command {
  const keys = new Command("keys").description("rotate the keys that seal secrets and sign tokens");
  keys
    .command("status")
    .description("show how many stored secrets each key seals")
    .action(async () => report(await (await connect(env)).read(statusSchema, "GET", PATH)));
  keys
    .command("reseal")
    .description("move every stored secret to the first key")
    .action(async () => resealAll(await connect(env)));
  const local = (name: string, description: string, work: (state: State) => Promise<void>) =>
    keys
      .command(name)
      .description(`${description}, in the state folder of a stopped \`rackwire serve\``)
      .option("--state <folder>", "where everything is stored", DEFAULT_STATE_DIRECTORY)
      .action((options: { state: string }) => whileStopped(options.state, work));
  local("rotate", "put a new key first", rotate);
  local("retire", "reseal what is left, then remove the older keys", retire);
  return keys;
}
