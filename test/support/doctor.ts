import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { stringify } from "smol-toml";
import { launch } from "./process.ts";

/** Runs `rackwire-bridge doctor --json` on a config with these keys. */
export async function doctor(config, env = {}) {
  const folder = mkdtempSync(join(tmpdir(), "doctor-"));
  const file = join(folder, "bridge.toml");
  writeFileSync(file, stringify({ state_dir: "state", ...config }));
  const { code, stdout, output } = await launch("rackwire-bridge", ["doctor", "--config", file, "--json"], {
    env,
  }).ended;
  rmSync(folder, { recursive: true });
  const byCheck = (field) =>
    Object.fromEntries(JSON.parse(stdout).checks.map((each) => [each.check, each[field]]));
  return { code, output, statuses: byCheck("status"), messages: byCheck("message"), mends: byCheck("mend") };
}
