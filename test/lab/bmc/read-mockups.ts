/**
 * Runs every Redfish read of the bridge against each system of each mockup in a folder, such as `mockups/` of
 * DMTF's Redfish-Publications: `npx tsx test/lab/bmc/read-mockups.ts FOLDER`.
 */
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as v from "valibot";
import { AllowList } from "../../../agent-bridge/allow-list.ts";
import { startBmcControl } from "../../../agent-bridge/bmc/handlers.ts";
import { CommandFailure } from "../../../agent-bridge/handler.ts";
import { serveOnLoopback } from "../../../agent-bridge/simulator/loopback-server.ts";
import { bmcCommands } from "../../../src/bridges/protocol/commands.ts";

const READS = Object.entries(bmcCommands).filter(([, command]) => "query" in command);

function documentIn(mockup: string, path = "") {
  const file = join(mockup, path.replace(/^\/redfish\/v1/, ""));
  const found = [join(file, "index.json"), file].find((each) => each.endsWith(".json") && existsSync(each));
  return found && readFileSync(found);
}

function parsed(mockup: string, link: { "@odata.id": string } | undefined) {
  const bytes = link && documentIn(mockup, link["@odata.id"]);
  return bytes ? JSON.parse(bytes.toString()) : undefined;
}

/** What the mockup's own files say, to hold the answers against. */
function faultsIn(mockup: string, system, answers): string[] {
  const count = (link) =>
    parsed(mockup, link)?.Members.filter((member) => parsed(mockup, member)).length ?? 0;
  const claims = {
    vendor: [answers["inventory.get"]?.vendor.manufacturer, system.Manufacturer ?? null],
    memory: [answers["inventory.get"]?.memoryMib, system.MemorySummary?.TotalSystemMemoryGiB * 1024 || null],
    power: [answers["system.get"]?.power, system.PowerState?.toLowerCase()],
    controllers: [answers["storage.get"]?.controllers.length, count(system.Storage)],
    bios: [
      answers["bios.get"]?.settings?.length ?? 0,
      Object.keys(parsed(mockup, system.Bios)?.Attributes ?? {}).length,
    ],
    secureBoot: [
      answers["system.get"]?.secureBoot ?? null,
      parsed(mockup, system.SecureBoot)?.SecureBootEnable ?? null,
    ],
    ...(count(system.VirtualMedia) && {
      media: [answers["media.get"]?.slots.length, count(system.VirtualMedia)],
    }),
  };
  return Object.entries(claims).flatMap(([name, [read, stated]]) =>
    read === stated ? [] : `${name}: read ${read}, but the mockup has ${stated}`,
  );
}

async function check(mockup: string, handlers): Promise<string[]> {
  const root = parsed(mockup, { "@odata.id": "" });
  const server = await serveOnLoopback({}, async ({ path }) => {
    const body = documentIn(mockup, path);
    return body ? { status: 200, body } : { status: 404 };
  });
  const faults: string[] = [];
  for (const link of parsed(mockup, root.Systems)?.Members ?? []) {
    const system = parsed(mockup, link);
    if (!system) continue;
    const bmc = {
      protocol: "redfish",
      address: server.url,
      systemId: link["@odata.id"],
      authType: "basic",
      verify: true,
    };
    const [answers, lacking, own] = [{}, [], []];
    for (const [name, { result }] of READS) {
      try {
        answers[name] = v.parse(
          result,
          await handlers[name]({ bmc }, { signal: AbortSignal.timeout(60_000) }),
        );
      } catch (error) {
        const absent =
          (name === "system.get" && !system.PowerState) ||
          (name === "subscriptions.get" && !parsed(mockup, parsed(mockup, root.EventService)?.Subscriptions));
        if (absent && error instanceof CommandFailure) lacking.push(name);
        else own.push(`${name}: ${error.message}`);
      }
    }
    own.push(...faultsIn(mockup, system, answers));
    const { cpu, nics = [], controllers = [] } = answers["inventory.get"] ?? {};
    const counts = {
      threads: cpu?.count ?? 0,
      nics: nics.length,
      drives: controllers.flatMap(({ drives }) => drives).length,
      slots: answers["media.get"]?.slots.length,
      settings: answers["bios.get"]?.settings?.length ?? 0,
      firmware: answers["firmware.get"]?.components.length,
      lights: answers["indicators.get"]?.indicators.length,
    };
    const summary = Object.entries(counts).map(([name, count]) => `${count} ${name}`);
    const absences = lacking.length > 0 ? `; nothing for ${lacking.join(", ")}` : "";
    console.log(
      `${own.length > 0 ? "FAIL" : "ok"} ${mockup.split("/").at(-1)} ${system.Id}: ${summary.join(", ")}${absences}`,
    );
    for (const fault of own) console.log(`  ${fault}`);
    faults.push(...own);
  }
  await server.stop();
  return faults;
}

const [folder] = process.argv.slice(2);
const mockups = (folder && existsSync(folder) ? readdirSync(folder) : [])
  .map((name) => join(folder, name))
  .filter((each) => existsSync(join(each, "index.json")));
if (mockups.length === 0) {
  console.error("Give the path of a folder of Redfish mockups, each with an index.json.");
  process.exit(2);
}
const state_dir = mkdtempSync(join(tmpdir(), "rackwire-"));
const allow = new AllowList({
  bmc_networks: ["127.0.0.1"],
  machine_networks: [],
  image_sources: [],
  ca_directories: [],
});
const { handlers, stop } = startBmcControl({ config: { hardware_types: ["redfish"], state_dir }, allow });
let faults = 0;
for (const mockup of mockups) faults += (await check(mockup, handlers)).length;
await stop();
rmSync(state_dir, { recursive: true });
console.log(`${mockups.length} mockups, ${READS.length} reads of each system, ${faults} faults`);
process.exitCode = faults > 0 ? 1 : 0;
