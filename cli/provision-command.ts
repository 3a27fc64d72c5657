/** Takes a node from wherever it is to `active`, and shows each step on the way. */
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import * as v from "valibot";
import { type Client, restAfter, statusOf } from "./client.ts";
import { connect } from "./cloud.ts";
import { type Output, plain, toJson } from "./terminal.ts";

const POLL_MS = 200;
const LONGEST_OUTAGE_MS = 120_000;
/** How long the bridges may take to connect again after an outage. */
const RECONNECTION_MS = 30_000;

const step = v.object({ step: v.optional(v.string()) });
const nodeSchema = v.object({
  provision_state: v.string(),
  target_provision_state: v.nullable(v.string()),
  provision_updated_at: v.nullable(v.string()),
  reservation: v.nullable(v.string()),
  last_error: v.nullable(v.string()),
  clean_step: step,
  deploy_step: step,
});
type Node = v.InferOutput<typeof nodeSchema>;

/** The next verb on the way to `active`. */
const VERBS = new Map([
  ["enroll", "manage"],
  ["clean failed", "manage"],
  ["manageable", "provide"],
  ["available", "active"],
  ["deploy failed", "active"],
]);

const isBusy = (node: Node) =>
  node.reservation !== null ||
  (node.target_provision_state !== null && !node.provision_state.endsWith("failed"));

interface Options extends Output {
  image?: string;
  checksum?: string;
}

const tell = ({ json }: Output, value: object, line: string) =>
  console.log(json ? toJson(value, 0) : plain([line]));

/** Moves one node, and shows its progress. The work survives a restart of Rackwire, so this does too. */
class Progress {
  readonly #client: Client;
  readonly #path: string;
  readonly #output: Output;
  readonly #started = Date.now();
  #shown = "";
  #lastOutage = 0;

  constructor(client: Client, path: string, output: Output) {
    this.#output = output;
    this.#client = client;
    this.#path = path;
  }

  /** Prints each change until the node comes to rest. */
  async follow(): Promise<Node> {
    for (let lastAnswer = Date.now(); ; await sleep(POLL_MS)) {
      const node = await this.#client.read(nodeSchema, "GET", this.#path).catch((error: unknown) => {
        const status = statusOf(error) ?? 400;
        if ((status > 0 && status < 500) || Date.now() - lastAnswer > LONGEST_OUTAGE_MS) throw error;
        this.#lastOutage = Date.now();
        return restAfter(error, 0);
      });
      if (!node) continue;
      lastAnswer = Date.now();
      this.#show(node);
      if (!isBusy(node)) return node;
    }
  }

  /** After an outage the verb may or may not have arrived. The node's state tells which. */
  async send(target: string): Promise<void> {
    await this.#client
      .request("PUT", `${this.#path}/states/provision`, { target })
      .catch((error: unknown) => {
        const status = statusOf(error);
        if (status === 0) this.#lastOutage = Date.now();
        else if (status !== 503 || Date.now() - this.#lastOutage > RECONNECTION_MS) throw error;
        return restAfter(error, POLL_MS);
      });
  }

  #show({ provision_state, clean_step, deploy_step }: Node): void {
    const step = clean_step.step ?? deploy_step.step ?? null;
    const line = `${provision_state.padEnd(16)}${step ?? ""}`.trimEnd();
    const seconds = ((Date.now() - this.#started) / 1000).toFixed(1);
    if (line !== this.#shown)
      tell(
        this.#output,
        { seconds: Number(seconds), provision_state, step },
        `${seconds.padStart(7)} s  ${line}`,
      );
    this.#shown = line;
  }
}

async function provision(client: Client, name: string, options: Options) {
  const path = `/v1/nodes/${encodeURIComponent(name)}`;
  const progress = new Progress(client, path, options);
  let node = await client.read(nodeSchema, "GET", path);
  if (isBusy(node)) node = await progress.follow();
  if (node.provision_state === "active" && (options.image ?? options.checksum)) {
    throw new Error(`${name} is active already. Undeploy it before giving it another image.`);
  }
  const given = Object.entries({ image_source: options.image, image_checksum: options.checksum });
  const patch = given.flatMap(([key, value]) =>
    value ? [{ op: "add", path: `/instance_info/${key}`, value }] : [],
  );
  if (patch.length > 0) await client.request("PATCH", path, patch);

  while (node.provision_state !== "active") {
    const target = VERBS.get(node.provision_state);
    if (!target) throw new Error(`${name} cannot be deployed from the state "${node.provision_state}".`);
    const since = node.provision_updated_at;
    await progress.send(target);
    node = await progress.follow();
    if (node.last_error && node.provision_updated_at !== since) throw new Error(node.last_error);
  }
  tell(options, { node: name, result: "active" }, `${name} is active.`);
}

export function provisionCommand(env: NodeJS.ProcessEnv): Command {
  return new Command("provision")
    .description(
      "take an enrolled node through manage, provide (which erases its disks) and deploy, showing progress",
    )
    .argument("<node>", "its name or UUID")
    .option("--image <url>", "a whole-disk image, if not the one in the node's instance_info")
    .option("--checksum <digest>", "the image's checksum, or the URL of a checksum file")
    .option("--json", "print a line of JSON for each step, and one for the result")
    .addHelpText("after", "\nExit status: 0 active, 1 failed. `rackwire why` explains a failure.")
    .action(async (name: string, options: Options) => {
      try {
        await provision(await connect(env), name, options);
      } catch (error) {
        if (options.json && error instanceof Error)
          console.log(toJson({ node: name, result: "failed", error: error.message }, 0));
        throw error;
      }
    });
}
