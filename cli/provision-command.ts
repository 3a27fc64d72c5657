/** Takes a node from wherever it is to `active`, and shows each step on the way. */
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import * as v from "valibot";
import { type Client, RequestFailed } from "./client.ts";
import { connect } from "./cloud.ts";

const POLL_MS = 200;
const LONGEST_OUTAGE_MS = 120_000;

const step = v.object({ step: v.optional(v.string()) });
const nodeSchema = v.object({
  provision_state: v.string(),
  target_provision_state: v.nullable(v.string()),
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

/** Prints each change until the node comes to rest. The work survives a restart of Rackwire, so this does too. */
async function follow(client: Client, path: string, started: number): Promise<Node> {
  let shown = "";
  for (let lastAnswer = Date.now(); ; await sleep(POLL_MS)) {
    const node = await client.read(nodeSchema, "GET", path).catch((error: unknown) => {
      const passing = error instanceof RequestFailed && (error.status === 0 || error.status >= 500);
      if (!passing || Date.now() - lastAnswer > LONGEST_OUTAGE_MS) throw error;
    });
    if (!node) continue;
    lastAnswer = Date.now();
    const line =
      `${node.provision_state.padEnd(16)}${node.clean_step.step ?? node.deploy_step.step ?? ""}`.trimEnd();
    if (line !== shown) console.log(`${((Date.now() - started) / 1000).toFixed(1).padStart(7)} s  ${line}`);
    shown = line;
    if (!isBusy(node)) return node;
  }
}

async function provision(client: Client, name: string, options: { image?: string; checksum?: string }) {
  const path = `/v1/nodes/${encodeURIComponent(name)}`;
  const started = Date.now();
  let node = await client.read(nodeSchema, "GET", path);
  if (isBusy(node)) node = await follow(client, path, started);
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
    await client.request("PUT", `${path}/states/provision`, { target });
    node = await follow(client, path, started);
    if (node.last_error) throw new Error(node.last_error);
  }
  console.log(`${name} is active.`);
}

export function provisionCommand(env: NodeJS.ProcessEnv): Command {
  return new Command("provision")
    .description(
      "take an enrolled node through manage, provide (which erases its disks) and deploy, showing progress",
    )
    .argument("<node>", "its name or UUID")
    .option("--image <url>", "a whole-disk image, if not the one in the node's instance_info")
    .option("--checksum <digest>", "the image's checksum, or the URL of a checksum file")
    .action(async (name: string, options) => provision(await connect(env), name, options));
}
