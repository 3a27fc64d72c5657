/** Config drives hold users' secrets and can be large, so they are sealed in R2, not kept in the node's row. */

import * as v from "valibot";
import { deleteBlobs } from "../../backup/interface.ts";
import type { ConfigDrive } from "../../bridges/protocol/uplink.ts";
import type { Context } from "../../context.ts";
import type { Env } from "../../env.ts";
import { invalid } from "../../errors.ts";
import { parseInput } from "../../http/body.ts";
import { isJsonObject, type JsonObject, parseJson } from "../../json.ts";
import { putSealed } from "../../secrets/sealed-blobs.ts";
import { openBytes } from "../../secrets/sealing.ts";
import { object } from "../conventions/scalars.ts";
import { instanceNetworkData } from "../networking/network-data.ts";
import { MASK, reveal } from "../nodes/secrets.ts";
import type { Node } from "../nodes/store.ts";
import { portsOfNode } from "../ports/store.ts";

export const configDriveParts = v.object({
  configdrive: v.strictObject({
    meta_data: v.optional(object),
    network_data: v.optional(object),
    vendor_data: v.optional(object),
    user_data: v.nullish(v.union([v.string(), v.array(v.unknown()), object])),
  }),
});

/** The metadata versions that upstream writes, and cloud-init and Ignition look for. */
const FOLDERS = ["openstack/2012-08-10", "openstack/latest"];

function toFiles(node: Pick<Node, "uuid" | "name">, configdrive: JsonObject): Record<string, string> {
  const { meta_data, network_data, vendor_data, user_data } = parseInput(configDriveParts, {
    configdrive,
  }).configdrive;
  const contents = Object.entries({
    "meta_data.json": { uuid: node.uuid, ...(node.name && { name: node.name }), ...meta_data },
    "network_data.json": network_data,
    "vendor_data2.json": vendor_data,
    user_data,
  }).flatMap(([name, value]) => {
    const text = typeof value === "string" ? value : JSON.stringify(value ?? {});
    return text === "" || text === "{}" ? [] : [[name, text] as const];
  });
  return Object.fromEntries(
    FOLDERS.flatMap((folder) => contents.map(([name, text]) => [`${folder}/${name}`, text])),
  );
}

/** Throws unless `given` is one of the three forms that the API accepts. */
function toConfigDrive(node: Pick<Node, "uuid" | "name">, given: unknown): ConfigDrive {
  if (isJsonObject(given)) return { type: "files", files: toFiles(node, given) };
  if (typeof given === "string" && /^https?:\/\//i.test(given)) return { type: "url", url: given };
  if (typeof given === "string" && !/[^A-Za-z0-9+/=\s]/.test(given)) return { type: "image", base64: given };
  throw invalid("Invalid configdrive format: it is neither a JSON, nor a URL, nor a base64 string");
}

/** Checks a config drive that was patched into `instance_info`. There, the mask stands for the one in R2. */
export function checkStoredConfigDrive({ configdrive }: JsonObject): void {
  if (configdrive && configdrive !== MASK) toConfigDrive({ uuid: "", name: null }, configdrive);
}

/** What goes to R2 is the form that the user gave, which is at most half the size of its files. */
export async function storeConfigDrive(env: Env, node: Node, given: unknown): Promise<string> {
  toConfigDrive(node, given);
  const key = `config-drives/${node.uuid}/${crypto.randomUUID()}`;
  await putSealed(env, key, JSON.stringify(given));
  return key;
}

export const hasConfigDrive = (node: Node, instance: JsonObject): boolean =>
  instance.configdrive === MASK ? node.config_drive !== null : Boolean(instance.configdrive);

async function loadGiven(env: Env, node: Node): Promise<unknown> {
  const { configdrive } = await reveal(env, node, "instance_info");
  if (configdrive !== MASK) return configdrive;
  const stored = node.config_drive === null ? null : await env.BLOBS.get(node.config_drive);
  return stored && parseJson(await openBytes(env, stored.key, new Uint8Array(await stored.arrayBuffer())));
}

/** A drive that is given as JSON, and has no network data, gets that of the node's VIFs. */
export async function loadConfigDrive({ env, db }: Context, node: Node): Promise<ConfigDrive | undefined> {
  const given = await loadGiven(env, node);
  if (!given) return undefined;
  if (!isJsonObject(given) || Object.keys(given.network_data ?? {}).length > 0)
    return toConfigDrive(node, given);
  const network_data = await instanceNetworkData(db, { node, ports: await db.get(portsOfNode(node.uuid)) });
  return toConfigDrive(node, { ...given, network_data });
}

/** All of a node's, including any that a crash left without a reference. */
export async function deleteConfigDrives(env: Env, node: string): Promise<void> {
  const { objects } = await env.BLOBS.list({ prefix: `config-drives/${node}/` });
  await deleteBlobs(
    env,
    objects.map((each) => each.key),
  );
}
