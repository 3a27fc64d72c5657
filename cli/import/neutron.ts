import type { Command } from "commander";
import { settingsSchema } from "../../src/settings/definition.ts";
import { documentsOf, placementsOf, unknownQosRules } from "./neutron/documents.ts";
import { readNeutron, type Snapshot } from "./neutron/reading.ts";
import { settingNotes } from "./neutron/settings.ts";
import { openOpenStack } from "./openstack.ts";
import { carryProjects } from "./projects.ts";
import type { Report } from "./report.ts";
import { importSubcommand } from "./subcommand.ts";

const NOTES = {
  ovnSettings:
    "Neutron's API does not show its [ovn] options. Give Rackwire's ovn_* settings the same values before you resume, above all ovn_dns_servers.",
  segments:
    "This Neutron does not show its segments' ids, so they are made up, and resuming would replace each localnet port in OVN. To avoid that, add `segments` to its service_plugins before the real import.",
  leftBehind:
    "Resuming deletes the OVN rows of whatever was not carried. Mend the causes and import again, and read `rackwire ovn plan` first.",
};

function listForeign(report: Report, snapshot: Snapshot): void {
  for (const [kind, items] of [...snapshot.foreign, ["qos_rule", unknownQosRules(snapshot)] as const]) {
    for (const { id, name } of items) {
      const named = { id: String(id), name: typeof name === "string" ? name : null };
      report.add(kind, { ...named, outcome: "skipped", reason: "Rackwire has nothing of this kind." });
    }
  }
}

export const neutronCommand = (env: NodeJS.ProcessEnv): Command =>
  importSubcommand(env, {
    source: "neutron",
    description: "copy a running Neutron into Rackwire",
    from: "a cloud of clouds.yaml, or the URL of its API",
    async read(run, options) {
      const { report } = run;
      const openStack = await openOpenStack(env, options, "network");
      const settings = await run.rackwire.read(settingsSchema, "GET", "/rackwire/v1/settings");
      const snapshot = await readNeutron(openStack.service);
      await carryProjects(run, openStack);
      let isAnyLeft = false;
      for (const [kind, documents] of Object.entries(documentsOf(snapshot))) {
        const outcomes = await run.send(kind, documents);
        isAnyLeft ||= kind !== "agent" && outcomes.some(({ outcome }) => outcome === "skipped");
      }
      listForeign(report, snapshot);

      for (const note of settingNotes(snapshot, settings)) report.note(note);
      report.note(NOTES.ovnSettings);
      const hasLocalnets = snapshot.networks.flatMap(placementsOf).some((each) => each.physical_network);
      if (hasLocalnets && !snapshot.extensions.has("segment")) report.note(NOTES.segments);
      if (isAnyLeft) report.note(NOTES.leftBehind);
    },
  });
