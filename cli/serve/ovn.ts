/** The flags that attach an OVN to the local bridge, and what the banner says of it. */
import { setTimeout as sleep } from "node:timers/promises";
import { type Command, InvalidArgumentError } from "commander";
import * as v from "valibot";
import type { OvnAttachment } from "../../agent-bridge/ovn/attachment.ts";
import { type OvnConfig, ovnConfig, resolveOvnConfig } from "../../agent-bridge/ovn/config.ts";
import { parseRemotes, REMOTE_FORMS } from "../../agent-bridge/ovn/ovsdb/remote.ts";

const MAX_WAIT_MS = 15_000;
const TLS_FLAGS = { key_file: "--ovn-key", certificate_file: "--ovn-certificate", ca_file: "--ovn-ca" };

export interface OvnFlags {
  ovnNb?: string;
  ovnSb?: string;
  ovnReportOnly?: true;
  ovnKey?: string;
  ovnCertificate?: string;
  ovnCa?: string;
}

function remotes(text: string): string {
  if (!parseRemotes(text)) throw new InvalidArgumentError(`Expected ${REMOTE_FORMS}.`);
  return text;
}

export function addOvnOptions(command: Command): Command {
  return command
    .option(
      "--ovn-nb <remote>",
      "OVN's northbound database: unix:PATH, tcp:HOST:PORT or ssl:HOST:PORT",
      remotes,
    )
    .option("--ovn-sb <remote>", "its southbound database", remotes)
    .option("--ovn-report-only", "only show what would change in that OVN")
    .option("--ovn-key <file>", "for ssl: remotes, the private key")
    .option("--ovn-certificate <file>", "for ssl: remotes, the certificate of that key")
    .option("--ovn-ca <file>", "for ssl: remotes, the certificate of OVN's CA");
}

export function readOvnFlags(flags: OvnFlags & { bridge: boolean }): OvnConfig | undefined {
  const config = {
    northbound: flags.ovnNb,
    southbound: flags.ovnSb,
    report_only: flags.ovnReportOnly,
    key_file: flags.ovnKey,
    certificate_file: flags.ovnCertificate,
    ca_file: flags.ovnCa,
  };
  if (Object.values(config).every((value) => value === undefined)) return undefined;
  if (!flags.ovnNb || !flags.ovnSb) throw new Error("attaching an OVN takes both --ovn-nb and --ovn-sb.");
  if (!flags.bridge)
    throw new Error(
      "--no-bridge leaves no bridge to attach OVN to. Put an [ovn] table in a real bridge's config.",
    );
  return resolveOvnConfig(v.parse(ovnConfig, config), process.cwd(), (key) => TLS_FLAGS[key]);
}

/** Waits for the first chassis, so that a port made right after the start can be bound. */
export async function describeOvn(config: OvnConfig, attachment: OvnAttachment): Promise<string> {
  await Promise.race([attachment.settled, sleep(MAX_WAIT_MS, undefined, { ref: false })]);
  const { state, problem } = attachment.status();
  const note = {
    writing: "attached",
    loading: "loading",
    connecting: "not connected yet",
    standby: "standby: another bridge holds its lock",
    "report-only": "report-only: nothing is written",
    halted: "halted: nothing is written",
  }[state];
  return `${config.northbound} (${note})${problem ? `. ${problem}` : ""}`;
}
