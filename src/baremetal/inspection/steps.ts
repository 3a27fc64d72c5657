import { MAX_INTERFACES } from "../../bridges/protocol/inspection.ts";
import { bmcStep, cachingStep } from "../management/bmc-step.ts";
import { BRIEF_STEP_SECONDS, type StepsOf } from "../provision/steps/step.ts";
import { PortPlan } from "./port-plan.ts";
import { processAgentReport, processReport } from "./processing.ts";
import { redfishReport } from "./redfish-report.ts";

/** A stored format: add to it, but change nothing in it. */
export type InspectStep = { name: "inspect-nics" } | { name: "inspect-report" } | { name: "inspect-redfish" };

const NO_NICS =
  "The node has no port and its BMC lists no NIC, so only the BMC's address can match the agent's report to it. " +
  "If the inspection times out, add a port.";

export const inspectSteps: StepsOf<InspectStep> = {
  // The bridge boots only the addresses that it is told.
  "inspect-nics": cachingStep("inspect.create_ports", async ({ command }, bmc) => {
    const { nics } = await command("inventory.get", { bmc });
    const macs = nics.flatMap(({ mac, enabled }) => (enabled ? mac : [])).slice(0, MAX_INTERFACES);
    return {
      async apply(draft) {
        const ports = await PortPlan.open(draft);
        for (const mac of macs) ports.add(mac, true);
        await ports.commit(macs);
        if (ports.all.length === 0) draft.record("inspection", NO_NICS, "WARNING");
      },
    };
  }),

  "inspect-report": {
    label: () => ({ interface: "inspect", step: "process_inventory" }),
    timeoutSeconds: () => BRIEF_STEP_SECONDS,
    timeoutAdvice: "Check the control plane's log.",
    run: processAgentReport,
  },

  "inspect-redfish": bmcStep("inspect.inspect_hardware", async (context, bmc) =>
    processReport(context, redfishReport(await context.command("inventory.get", { bmc })), false),
  ),
};
