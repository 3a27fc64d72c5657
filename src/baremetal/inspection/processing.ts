/** From a report to the record: the hooks, then the rules, all in one change. A failure leaves the node as it was. */
import { ApiError, settle } from "../../errors.ts";
import { applyRules, callsOut, loadRules, makeCalls, type RuleCall } from "../inspection-rules/engine.ts";
import { Draft } from "../nodes/draft.ts";
import type { StepContext, StepResult } from "../provision/steps/step.ts";
import { keepLogs } from "../ramdisk/logs.ts";
import { deleteReports, loadReport, type Report, saveInventory } from "./blobs.ts";
import { readFacts } from "./facts.ts";
import type { Findings } from "./findings.ts";
import { hooks } from "./hooks.ts";
import { reconcilePorts } from "./port-hooks.ts";
import { PortPlan } from "./port-plan.ts";

export async function processReport(context: StepContext, report: Report, isInBand: boolean) {
  const facts = readFacts(report);
  const rules = await loadRules(context);

  async function examine(draft: Draft, calls?: RuleCall[]): Promise<Findings> {
    const ports = await PortPlan.open(draft);
    const findings = { draft, ports, inventory: report.inventory, pluginData: { ...report.plugin_data } };
    reconcilePorts(findings, facts, isInBand);
    for (const name of new Set(draft.settings.inspection_hooks)) hooks[name](findings, facts, isInBand);
    await applyRules(rules, findings, calls);
    return findings;
  }

  // The node's lock is never held across a wait, so a rehearsal finds the calls. Its failure comes again below.
  if (rules.some(callsOut)) {
    const calls: RuleCall[] = [];
    await settle(examine(new Draft(context, context), calls));
    await makeCalls(calls);
  }

  return {
    async apply(draft: Draft) {
      const { ports, inventory, pluginData: plugin_data } = await examine(draft);
      await ports.commit(facts.nics.map((nic) => nic.mac_address));
      await saveInventory(context.env, draft.node.uuid, { inventory, plugin_data });
    },
  };
}

export async function processAgentReport(context: StepContext): Promise<StepResult> {
  const { env, node, settings } = context;
  const { inventory, plugin_data: all } = await loadReport(env, node);
  const { logs, ...plugin_data } = all;
  const keep = async () => {
    const isArchive = typeof logs === "string" && logs.length % 4 === 0 && /^[A-Za-z\d+/]+={0,2}$/.test(logs);
    if (isArchive && node.work) await keepLogs(env, node.uuid, node.work, logs);
  };
  const failed = async (error: unknown): Promise<never> => {
    if (error instanceof ApiError && settings.collect_ramdisk_logs !== "never") await keep();
    throw error;
  };
  const processed = await processReport(context, { inventory, plugin_data }, true).catch(failed);
  return {
    async apply(draft) {
      await processed.apply(draft).catch(failed);
      if (settings.collect_ramdisk_logs === "always") await keep();
      if (node.provision_state === "enroll") draft.set({ inspection_finished_at: Date.now() });
      draft.afterwards.push(() => deleteReports(env, node.uuid));
    },
  };
}
