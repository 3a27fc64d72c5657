/** What inspection keeps in R2: an agent's report until it is processed, and then the node's inventory. */
import { deleteBlobs } from "../../backup/interface.ts";
import type { Env } from "../../env.ts";
import { invalid } from "../../errors.ts";
import { type JsonObject, parseJson } from "../../json.ts";
import { putSealed } from "../../secrets/sealed-blobs.ts";
import { openBytes } from "../../secrets/sealing.ts";
import { mask } from "../conventions/masking.ts";
import type { Node } from "../nodes/store.ts";

export interface Report {
  inventory: JsonObject;
  plugin_data: JsonObject;
}

/** Sealed, since a report has the ramdisk's logs. */
export const REPORTS_PREFIX = "inspection-reports/";

const inventoryKey = (node: string) => `inventories/${node}`;
/** Named after the work, so that no later inspection takes it for its own. */
const reportKey = ({ uuid, work }: Node) =>
  `${REPORTS_PREFIX}${uuid}/${work?.kind === "inspect" ? work.id : "discovery"}`;

export const saveReport = (env: Env, node: Node, report: Report) =>
  putSealed(env, reportKey(node), JSON.stringify(report));

export const hasReport = async (env: Env, node: Node): Promise<boolean> =>
  (await env.BLOBS.head(reportKey(node))) !== null;

export async function loadReport(env: Env, node: Node): Promise<Report> {
  const stored = await env.BLOBS.get(reportKey(node));
  if (!stored) throw invalid("The agent's report is no longer stored. Inspect the node again.");
  // `saveReport` sealed exactly this.
  return parseJson(await openBytes(env, stored.key, new Uint8Array(await stored.arrayBuffer()))) as Report;
}

export async function deleteReports(env: Env, node: string): Promise<void> {
  const { objects } = await env.BLOBS.list({ prefix: `${REPORTS_PREFIX}${node}/` });
  await deleteBlobs(
    env,
    objects.map(({ key }) => key),
  );
}

export const saveInventory = (env: Env, node: string, report: Report) =>
  env.BLOBS.put(inventoryKey(node), JSON.stringify(mask(report)));

/** As JSON. */
export const loadInventory = async (env: Env, node: string): Promise<string | undefined> =>
  (await env.BLOBS.get(inventoryKey(node)))?.text();

export const deleteInspectionData = (env: Env, node: string) =>
  Promise.all([deleteBlobs(env, [inventoryKey(node)]), deleteReports(env, node)]);
