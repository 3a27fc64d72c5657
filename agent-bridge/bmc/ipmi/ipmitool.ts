/** Runs ipmitool against an allowed BMC, and works out what a failure means. */
import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import type { IpmiBmc } from "../../../src/bridges/protocol/commands.ts";
import type { AllowList } from "../../allow-list.ts";
import { CommandFailure } from "../../handler.ts";
import type { BmcRequest, OnBmcRequest } from "../requests.ts";
import { checkSettings, type Invocation, invocation } from "./invocation.ts";
import type { Pacing } from "./pacing.ts";
import { answersIpmi } from "./probe.ts";

const RUN_LIMIT_MS = 30_000;
/** Tried in turn, because ipmitool's own negotiation can take minutes. */
const CIPHER_SUITES = [17, 3];
const TRANSIENT =
  /insufficient resources for session|Node busy|Timeout|Out of space|initialization in progress/i;
/** The one transient error after which the command may have been carried out. */
const UNANSWERED = /Timeout/i;
const NO_SESSION = /Unable to establish/;
const BAD_CREDENTIALS =
  /RAKP \d (HMAC|message (indicates|has))|Invalid user name|Activate Session|Set Session Privilege/i;
const SHELL_CANNOT_RUN = [126, 127];

type Attempt = { output: string } | { complaint: string };

export class Ipmitool {
  readonly #program: string;
  readonly #allow: AllowList;
  readonly #retryDelaysMs: number[];
  readonly #pacing: Pacing;
  readonly #onRequest: OnBmcRequest | undefined;
  readonly #workingSuites = new Map<string, number | undefined>();

  constructor(
    program: string,
    allow: AllowList,
    retryDelaysMs: number[],
    pacing: Pacing,
    onRequest?: OnBmcRequest,
  ) {
    this.#onRequest = onRequest;
    this.#pacing = pacing;
    this.#program = program;
    this.#allow = allow;
    this.#retryDelaysMs = retryDelaysMs;
  }

  /**
   * The command's standard output. With `once`, it is not sent again if it may have been carried out.
   * With `isSecret`, it stays off the command line.
   */
  async run(
    bmc: IpmiBmc,
    command: string[],
    signal: AbortSignal,
    { once = false, isSecret = false } = {},
  ): Promise<string> {
    checkSettings(bmc);
    const addresses = await this.#allow.bmcAddresses(bmc.address, bmc.credential);
    const request = {
      protocol: "ipmi",
      bmc: `${bmc.address}:${bmc.port}`,
      operation: wordsOf(command),
    } as const;
    const tell = (startedAt: number, outcome: BmcRequest["outcome"]) =>
      this.#onRequest?.({ ...request, startedAt, outcome: signal.aborted ? "cancelled" : outcome });
    const probedAt = performance.now();
    const address = await firstAnswering(addresses, bmc, signal).catch((error) => {
      tell(probedAt, "unreachable");
      throw error;
    });
    const key = `${address} ${bmc.port}`;
    for (let retries = 0; ; retries++) {
      await this.#pacing.wait(key, signal);
      const startedAt = performance.now();
      const attempt = await this.#tryCipherSuites(bmc, address, command, isSecret, signal).catch((error) => {
        tell(startedAt, "error");
        throw error;
      });
      tell(startedAt, "output" in attempt ? "success" : "error");
      const transient = "complaint" in attempt && TRANSIENT.test(attempt.complaint);
      this.#pacing.ended(key, transient);
      if ("output" in attempt) return attempt.output;
      const delay = this.#retryDelaysMs[retries];
      if (delay === undefined || !transient || (once && UNANSWERED.test(attempt.complaint))) {
        // It may have gone away since the first probe.
        await firstAnswering([address], bmc, signal);
        throw explain(bmc, command, attempt.complaint);
      }
      await sleep(delay, undefined, { signal });
    }
  }

  /** How to start `sol activate`. A stale session would block it, so that is ended first. */
  async serialConsole(bmc: IpmiBmc, signal: AbortSignal): Promise<Invocation> {
    await this.run(bmc, ["sol", "deactivate"], signal).catch((error) => {
      // With no session to end, it fails.
      if (!(error instanceof CommandFailure && error.kind === "failed")) throw error;
    });
    await this.run(bmc, ["chassis", "power", "status"], signal);
    const address = await firstAnswering(
      await this.#allow.bmcAddresses(bmc.address, bmc.credential),
      bmc,
      signal,
    );
    const cipherSuite = bmc.cipherSuite ?? this.#workingSuites.get(`${address} ${bmc.port}`);
    return invocation(this.#program, bmc, { address, cipherSuite }, ["sol", "activate"]);
  }

  async #tryCipherSuites(
    bmc: IpmiBmc,
    address: string,
    command: string[],
    isSecret: boolean,
    signal: AbortSignal,
  ): Promise<Attempt> {
    const key = `${address} ${bmc.port}`;
    const pinned = bmc.version === "1.5" || bmc.cipherSuite !== undefined;
    const suites = pinned
      ? [bmc.cipherSuite]
      : new Set([this.#workingSuites.get(key) ?? CIPHER_SUITES[0], ...CIPHER_SUITES]);
    let complaint = "";
    for (const cipherSuite of suites) {
      const attempt = await execute(
        invocation(this.#program, bmc, { address, cipherSuite }, command, isSecret),
        signal,
      );
      if ("output" in attempt) {
        if (!pinned) this.#workingSuites.set(key, cipherSuite);
        return attempt;
      }
      complaint = attempt.complaint;
      // Another suite would only spend one more of the account's failed logins.
      if (!NO_SESSION.test(complaint) || BAD_CREDENTIALS.test(complaint) || TRANSIENT.test(complaint)) break;
    }
    return { complaint };
  }
}

async function firstAnswering(addresses: string[], bmc: IpmiBmc, signal: AbortSignal): Promise<string> {
  for (const address of addresses) if (await answersIpmi(address, bmc.port, signal)) return address;
  throw new CommandFailure(
    "unreachable",
    `${nameOf(bmc)} does not answer. Check ipmi_address and ipmi_port, that IPMI over LAN is enabled, and that UDP passes from the bridge.`,
  );
}

function execute({ file, args, env }: Invocation, signal: AbortSignal): Promise<Attempt> {
  return new Promise((resolve, reject) => {
    // Only PATH is handed down: an inherited IPMITOOL_PASSWORD would win over the node's.
    const options = { env: { PATH: process.env.PATH, ...env }, signal, timeout: RUN_LIMIT_MS };
    const child = execFile(file, args, options, (error, output, errors) => {
      if (!error) resolve({ output });
      else if (signal.aborted) reject(signal.reason);
      else if (error.killed) resolve({ complaint: `no end after ${RUN_LIMIT_MS / 1000} s` });
      else if (
        error.code === "ENOENT" ||
        error.code === "EACCES" ||
        SHELL_CANNOT_RUN.includes(Number(error.code))
      ) {
        const message =
          "The bridge cannot run ipmitool. Install it on the bridge's host (apt install ipmitool), on the bridge's PATH.";
        reject(new CommandFailure("refused", message));
      } else resolve({ complaint: complaintIn(errors) });
    });
    child.stdin?.end();
  });
}

/** With -v, the harmless failures of ipmitool's own probes come before the line that matters. */
function complaintIn(errors: string): string {
  const lines = errors.split("\n").map((line) => line.replace(/^[>\s]+|\s+$/g, ""));
  const said = lines.filter((line) => line && !/IANA PEN/.test(line));
  return said.slice(NO_SESSION.test(errors) ? -3 : -1).join("; ");
}

/** The data of a raw command may be a password. */
const wordsOf = (command: string[]) => (command[0] === "raw" ? command.slice(0, 3) : command).join(" ");

function explain(bmc: IpmiBmc, command: string[], complaint: string): CommandFailure {
  const said = `(ipmitool: ${bmc.password ? complaint.replaceAll(bmc.password, "***") : complaint})`;
  if (/Insufficient privilege/i.test(complaint)) {
    return new CommandFailure(
      "denied",
      `${nameOf(bmc)} denied the command ${said}. Check ipmi_priv_level and the account's privileges.`,
    );
  }
  if (!NO_SESSION.test(complaint) || TRANSIENT.test(complaint)) {
    return new CommandFailure(
      "failed",
      `${nameOf(bmc)} failed "${wordsOf(command)}" ${said}. Check the BMC's state and its event log.`,
    );
  }
  if (/open session response/i.test(complaint)) {
    return new CommandFailure(
      "failed",
      `${nameOf(bmc)} refused the session's terms ${said}. Check ipmi_cipher_suite and ipmi_priv_level.`,
    );
  }
  const others = BAD_CREDENTIALS.test(complaint)
    ? "ipmi_priv_level"
    : "ipmi_cipher_suite and ipmi_protocol_version";
  return new CommandFailure(
    "denied",
    `${nameOf(bmc)} is up, but rejected the credentials ${said}. Check ipmi_username and ipmi_password, then ipmi_hex_kg_key, ${others}.`,
  );
}

function nameOf({ address, port }: IpmiBmc): string {
  return `The BMC at ${address} (IPMI port ${port})`;
}
