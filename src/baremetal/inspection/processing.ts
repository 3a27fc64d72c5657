/** From a report to the record: the hooks, then the rules, all in one change. A failure leaves the node as it was. */
import { ApiError } from "../../errors.ts";
import type { Draft } from "../nodes/draft.ts";
import { keepLogs } from "../ramdisk/logs.ts";
import { deleteReports, loadReport, type Report, saveInventory } from "./blobs.ts";
import { readFacts } from "./facts.ts";
import { hooks } from "./hooks.ts";
import { reconcilePorts } from "./port-hooks.ts";
import { PortPlan } from "./port-plan.ts";

export async function processReport(draft: Draft, report: Report, isInBand: boolean): Promise<void> {
  const facts = readFacts(report);
  const ports = await PortPlan.open(draft);
  const findings = { draft, ports, inventory: report.inventory, pluginData: { ...report.plugin_data } };
  reconcilePorts(findings, facts, isInBand);
  for (const name of new Set(draft.settings.inspection_hooks)) hooks[name](findings, facts, isInBand);
  await ports.commit(facts.nics.map((nic) => nic.mac_address));
  const { inventory, pluginData: plugin_data } = findings;
  await saveInventory(draft.context.env, draft.node.uuid, { inventory, plugin_data });
}

export async function processAgentReport(draft: Draft): Promise<void> {
  const { context, node, settings } = draft;
  const { inventory, plugin_data: all } = await loadReport(context.env, node);
  const { logs, ...plugin_data } = all;
  const keep = async () => {
    const isArchive = typeof logs === "string" && logs.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(logs);
    if (isArchive && node.work) await keepLogs(context.env, node.uuid, node.work, logs);
  };
  try {
    await processReport(draft, { inventory, plugin_data }, true);
  } catch (error) {
    if (error instanceof ApiError && settings.collect_ramdisk_logs !== "never") await keep();
    throw error;
  }
  if (settings.collect_ramdisk_logs === "always") await keep();
  if (node.provision_state === "enroll") draft.set({ inspection_finished_at: Date.now() });
  draft.afterwards.push(() => deleteReports(context.env, node.uuid));
}
