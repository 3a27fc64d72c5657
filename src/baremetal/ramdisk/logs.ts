/** The archives of logs that agents gave. They hold the agent's token and may quote a config drive, so they are sealed. */
import { deleteBlobs } from "../../backup/interface.ts";
import type { Bridge } from "../../bridges/store.ts";
import type { Context } from "../../context.ts";
import type { Env } from "../../env.ts";
import { notFound } from "../../errors.ts";
import { putSealed } from "../../secrets/sealed-blobs.ts";
import { openBytes } from "../../secrets/sealing.ts";
import { currentStep } from "../../work/plan.ts";
import { isNode } from "../nodes/access.ts";
import { nodeByUuid, nodes } from "../nodes/store.ts";
import { nodeNotFound } from "../nodes/world.ts";
import type { NodeWork } from "../provision/stored-work.ts";

export const LOGS_PREFIX = "ramdisk-logs/";
const KEPT_PER_NODE = 5;

const folderOf = (node: string) => `${LOGS_PREFIX}${node}/`;

/** The same each time that the step is repeated. It starts with when the step did, so names sort by age. */
export const logsName = ({ kind, id, enteredAt = 0 }: NodeWork): string =>
  `${new Date(enteredAt).toISOString().replace(/[-:.]/g, "")}-${kind}-${id.slice(0, 8)}.tar.gz`;

/** Newest first. */
async function keysOf(env: Env, node: string): Promise<string[]> {
  const { objects } = await env.BLOBS.list({ prefix: folderOf(node) });
  return objects.map(({ key }) => key).reverse();
}

export async function pruneLogs(env: Env, node: string, kept = 0): Promise<void> {
  const old = (await keysOf(env, node)).slice(kept);
  await deleteBlobs(env, old);
}

export async function keepLogs(env: Env, node: string, work: NodeWork, base64: string): Promise<void> {
  await putSealed(env, folderOf(node) + logsName(work), base64);
  await pruneLogs(env, node, KEPT_PER_NODE);
}

/** Only from the bridge that was asked for them, and only while it is. */
export async function receiveLogs(
  { env, db }: Context,
  bridge: Bridge,
  uuid: string,
  base64: string,
): Promise<void> {
  const node = await db.get(nodeByUuid(uuid));
  if (!node?.work || node.work_bridge !== bridge.uuid || currentStep(node.work)?.name !== "collect-logs")
    throw notFound("This bridge is not collecting the logs of such a node.");
  await keepLogs(env, uuid, node.work, base64);
}

async function uuidOf({ db }: Context, ident: string): Promise<string> {
  // Rackwire's own API has no microversions, and has always known names.
  const node = await db.get(nodes.one(isNode(ident, Number.POSITIVE_INFINITY)));
  if (!node) throw nodeNotFound(ident);
  return node.uuid;
}

export async function keptLogs(context: Context, ident: string): Promise<{ name: string }[]> {
  const uuid = await uuidOf(context, ident);
  return (await keysOf(context.env, uuid)).map((key) => ({ name: key.slice(folderOf(uuid).length) }));
}

export async function loadLogs(context: Context, ident: string, name: string): Promise<Uint8Array> {
  const folder = folderOf(await uuidOf(context, ident));
  const stored = /^[\w.-]{1,100}$/.test(name) && (await context.env.BLOBS.get(folder + name));
  if (!stored) throw notFound(`The node has no such logs. Only its latest ${KEPT_PER_NODE} are kept.`);
  const binary = atob(await openBytes(context.env, stored.key, new Uint8Array(await stored.arrayBuffer())));
  // `Uint8Array.from` would first make an array of many times the size.
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return bytes;
}
