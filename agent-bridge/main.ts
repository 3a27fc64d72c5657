#!/usr/bin/env node
import { program } from "commander";
import { startBridge } from "./bridge.ts";
import { loadConfig, printableConfig } from "./config.ts";
import { doctorCommand } from "./doctor/command.ts";
/** The `rackwire-bridge` command. */
import { messageOf } from "./error-text.ts";
import { VERSION } from "./hello.ts";
import { createLog } from "./log.ts";
import { siteCommands } from "./site/commands.ts";

const STOP_LIMIT_MS = 20_000;

async function main(options: { config: string; check?: boolean }): Promise<void> {
  const config = loadConfig(options.config);
  if (options.check) return console.log(printableConfig(config));

  const log = createLog(console.log);
  // The listeners stay: npm and a terminal both pass on one Ctrl-C, and the second must not cut the stop short.
  const signalled = new Promise<string>((resolve) => process.on("SIGTERM", resolve).on("SIGINT", resolve));
  const bridge = await startBridge(config, log);
  log.info("Started", { version: VERSION, controlPlane: config.url, netboot: bridge.netbootUrl });
  log.info("Stopping", { signal: await signalled });
  setTimeout(() => {
    log.error("Gave up waiting for a clean stop. Unfinished commands resume at the next start.");
    process.exit(1);
  }, STOP_LIMIT_MS).unref();
  await bridge.stop();
}

program.addCommand(doctorCommand(() => program.opts().config));
const stateDir = () => loadConfig(program.opts().config).state_dir;
for (const command of siteCommands(stateDir, process.env)) program.addCommand(command);

program
  .name("rackwire-bridge")
  .description("Connects a datacenter's machines to a Rackwire control plane. It only dials out.")
  .version(VERSION)
  .requiredOption("-c, --config <file>", "the TOML config (see docs/bridge.md)")
  .option("--check", "validate the config, print it without secrets, and exit")
  .action(main)
  .parseAsync()
  .catch((error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  });
