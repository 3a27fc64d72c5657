/** `rackwire-bridge doctor`. It is safe beside a running bridge, and contacts no BMC, machine or switch. */
import { Command } from "commander";
import { type BridgeConfig, loadConfig } from "../config.ts";
import { messageOf } from "../error-text.ts";
import { isLocked } from "../state-lock.ts";
import { checkControlPlane } from "./control-plane.ts";
import { checkSecrets, checkStateDirectory } from "./files.ts";
import { type Finding, findings } from "./finding.ts";
import { checkOvn } from "./ovn.ts";
import { checkPorts } from "./ports.ts";
import { checkTools } from "./tools.ts";

const EXIT = { fit: 0, unfit: 1, badConfig: 2 };

function checkAllowList({ hardware_types, netboot, allow }: BridgeConfig): Finding[] {
  const needs = [
    ["bmc_networks", "BMC", hardware_types.some((type) => type !== "fake-hardware")],
    ["machine_networks", "machine that boots", netboot !== undefined],
    ["image_sources", "image", netboot !== undefined],
  ] as const;
  return needs
    .filter(([key, , isNeeded]) => isNeeded && allow[key].length === 0)
    .map(([key, what]) =>
      findings("config").warn(
        `allow.${key} is empty, so every ${what} is refused.`,
        "List them under [allow] (docs/bridge.md).",
      ),
    );
}

async function* examine(path: string): AsyncGenerator<Finding> {
  const { ok, fail } = findings("config");
  let config: BridgeConfig;
  try {
    config = loadConfig(path);
  } catch (error) {
    const mend = "Correct it (docs/bridge.md). The other checks need the config.";
    return yield* messageOf(error)
      .split("\n")
      .map((problem) => fail(problem, mend));
  }
  yield* [ok(`${path} is valid.`), ...checkAllowList(config), ...checkSecrets(config, path)];
  const isRunning = await isLocked(config.state_dir).catch(() => false);
  yield checkStateDirectory(config, isRunning);
  yield* checkTools(config);
  yield* checkPorts(config, isRunning);
  yield* checkControlPlane(config);
  if (config.ovn) yield* checkOvn(config.ovn);
}

function print({ status, check, message, mend }: Finding): void {
  const line = (start: string, text: string) =>
    console.log(`${start.padEnd(26)}${text.replace(/\p{Cc}/gu, " ")}`);
  line(`${status.padEnd(6)}${check}`, message);
  if (mend) line("", `To mend: ${mend}`);
}

/** `configPath` reads the program's own option. */
export function doctorCommand(configPath: () => string): Command {
  return new Command("doctor")
    .description("check the config, tools, ports, clock and reach, and say how to mend each")
    .option("--json", "print the findings as one JSON document")
    .action(async ({ json }: { json?: true }) => {
      const checks: Finding[] = [];
      for await (const finding of examine(configPath())) {
        checks.push(finding);
        if (!json) print(finding);
      }
      const [failed] = checks.filter(({ status }) => status === "fail");
      if (json) console.log(JSON.stringify({ ok: !failed, checks }, null, 2));
      process.exitCode = !failed ? EXIT.fit : failed.check === "config" ? EXIT.badConfig : EXIT.unfit;
    });
}
