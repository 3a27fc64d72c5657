/** One API's check. main.ts runs this in namespaces of its own, with loopback as the only network. */
import * as v from "valibot";
import { exitOnError, LabError } from "../lab/lab-error.ts";
import { COMMANDS, loadCheck } from "./check.ts";
import { Sandbox } from "./sandbox.ts";

const jobSchema = v.object({
  command: v.picklist(COMMANDS),
  api: v.string(),
  root: v.string(),
  programs: v.string(),
  folder: v.string(),
  only: v.string(),
  seed: v.number(),
});

async function main(): Promise<void> {
  if (process.pid !== 1) throw new LabError("Start this with `npm run`, which gives it its namespaces.");
  const { command, api, only, seed, ...places } = v.parse(jobSchema, JSON.parse(process.argv[2] ?? ""));
  const check = await loadCheck(command, api);
  const passed = await check.run(new Sandbox(places), { only: only ? new RegExp(only) : undefined, seed });
  // Exiting ends the servers too. The callback waits for a slow reader of the report.
  process.stdout.write("", () => process.exit(passed ? 0 : 1));
}

main().catch(exitOnError);
