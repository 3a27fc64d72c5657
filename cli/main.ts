#!/usr/bin/env node
import { program } from "commander";
/** The `rackwire` command. */
import { messageOf } from "../agent-bridge/error-text.ts";
import manifest from "../package.json" with { type: "json" };
import { backupCommand } from "./backup-command.ts";
import { bridgeCommand } from "./bridge-command.ts";
import { consoleCommand } from "./console-command.ts";
import { deployCommand } from "./deploy/command.ts";
import { enrollCommand } from "./enroll/command.ts";
import { eventsCommand } from "./events-command.ts";
import { htpasswdCommand } from "./htpasswd-command.ts";
import { importCommand } from "./import/command.ts";
import { keysCommand } from "./keys-command.ts";
import { ovnCommand } from "./ovn-command.ts";
import { policyCommand } from "./policy-command.ts";
import { provisionCommand } from "./provision-command.ts";
import { ramdiskCommand } from "./ramdisk-command.ts";
import { rapiUsersCommand } from "./rapi-users-command.ts";
import { restoreCommand } from "./restore-command.ts";
import { resumeCommand } from "./resume-command.ts";
import { serveCommand } from "./serve/command.ts";
import { settingsCommand } from "./settings-command.ts";
import { statusCommand } from "./status-command.ts";
import { plain } from "./terminal.ts";
import { traceCommand } from "./trace-command.ts";
import { webhookCommand } from "./webhook-command.ts";
import { whyCommand } from "./why-command.ts";

program
  .name("rackwire")
  .description("One control plane for a datacenter's bare metal, networks and virtual machines.")
  .version(manifest.version)
  .addCommand(serveCommand(process.env))
  .addCommand(statusCommand(process.env))
  .addCommand(eventsCommand(process.env))
  .addCommand(whyCommand(process.env))
  .addCommand(provisionCommand(process.env))
  .addCommand(ovnCommand(process.env))
  .addCommand(traceCommand(process.env))
  .addCommand(bridgeCommand(process.env))
  .addCommand(webhookCommand(process.env))
  .addCommand(consoleCommand(process.env))
  .addCommand(ramdiskCommand(process.env))
  .addCommand(settingsCommand(process.env))
  .addCommand(policyCommand(process.env))
  .addCommand(keysCommand(process.env))
  .addCommand(htpasswdCommand(process.env))
  .addCommand(rapiUsersCommand(process.env))
  .addCommand(resumeCommand(process.env))
  .addCommand(backupCommand(process.env))
  .addCommand(restoreCommand(process.env))
  .addCommand(importCommand(process.env))
  .addCommand(enrollCommand(process.env))
  .addCommand(deployCommand(process.env))
  .parseAsync()
  .catch((error: unknown) => {
    console.error(plain(`rackwire: ${messageOf(error)}`.replaceAll("\t", " ").split(/\r?\n/)));
    process.exit(1);
  });
