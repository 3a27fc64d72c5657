/** The HTTP API of ironic-python-agent. Its answers may hold the config drive, and are never passed on whole. */
import * as v from "valibot";
import type { AgentAccess } from "../../src/bridges/protocol/commands.ts";
import type { AllowList } from "../allow-list.ts";
import { CommandFailure } from "../handler.ts";
import { httpRequest } from "../http-client.ts";
import { traceHeaders } from "../trace.ts";

const TIMEOUT_MS = 30_000;
const PROBE_TIMEOUT_MS = 5000;
/** A synchronous command answers when it ends, and may wait for disks. */
const COMMAND_TIMEOUT_MS = 180_000;
/** The list of commands repeats each config drive that was written. */
const MAX_ANSWER_BYTES = 256 * 2 ** 20;
const MAX_QUOTED_CHARACTERS = 1000;

const agentCommand = v.object({
  id: v.string(),
  command_name: v.string(),
  command_status: v.string(),
  command_error: v.optional(v.unknown()),
  command_result: v.optional(v.unknown()),
});
const commandList = v.object({ commands: v.array(agentCommand) });
const fault = v.object({ faultstring: v.string() });
const commandError = v.object({ message: v.string(), details: v.nullish(v.string()) });

export type AgentCommand = v.InferOutput<typeof agentCommand>;

/** The agent is running another command, and did not take this one. */
export class AgentBusy extends CommandFailure {}

/** The agent answered, and has no such command. */
class NotFound extends CommandFailure {}

export class AgentClient {
  readonly origin: string;
  readonly #access: AgentAccess;
  readonly #allow: AllowList;
  readonly #signal: AbortSignal;
  readonly #secrets: string[];

  constructor(access: AgentAccess, allow: AllowList, signal: AbortSignal, secrets: string[] = []) {
    if (!/^https?:\/\//i.test(access.url) || !URL.canParse(access.url)) {
      throw new CommandFailure(
        "refused",
        "The agent's callback URL is not an http or https URL. Check the ramdisk.",
      );
    }
    this.origin = new URL(access.url).origin;
    this.#access = access;
    this.#allow = allow;
    this.#signal = signal;
    this.#secrets = [access.token, ...secrets]
      .filter(Boolean)
      .sort((one, other) => other.length - one.length);
  }

  /** Oldest first. */
  async list(): Promise<AgentCommand[]> {
    return (await this.#call("", commandList)).commands;
  }

  get(id: string): Promise<AgentCommand> {
    return this.#call(encodeURIComponent(id), agentCommand);
  }

  /** Whether this very agent is there: another one has another certificate, and rejects the token. */
  answers(): Promise<boolean> {
    return this.#call("probe", v.unknown(), undefined, PROBE_TIMEOUT_MS).then(
      () => true,
      (error) => {
        this.#signal.throwIfAborted();
        if (!(error instanceof CommandFailure) || error.kind === "refused") throw error;
        return error instanceof NotFound;
      },
    );
  }

  /** Does not wait for an asynchronous command to end. */
  start(name: string, params: object): Promise<AgentCommand> {
    return this.#call("", agentCommand, JSON.stringify({ name, params }));
  }

  /** Why a command failed, fit for the operator. */
  errorOf({ command_error: error, command_status: status }: AgentCommand): string {
    if (v.is(commandError, error))
      return this.#quote([error.message, error.details].filter(Boolean).join(": "));
    return this.#quote(error ? JSON.stringify(error) : status);
  }

  /** Removes the token, a step's secrets, cached files' names, and anything long enough to be a config drive. */
  #quote(text: string): string {
    return this.#secrets
      .reduce((rest, secret) => rest.replaceAll(secret, "***"), text)
      .slice(0, MAX_QUOTED_CHARACTERS)
      .replace(/(agent_token=|\/files\/)[\w%-]+/g, "$1***")
      .replace(/H4sI[A-Za-z\d+/=]*|[A-Za-z\d+/=]{200,}/g, "***")
      .replace(/\s+/g, " ")
      .replace(/[. ]+$/, "");
  }

  async #call<Output>(
    id: string,
    schema: v.GenericSchema<unknown, Output>,
    body?: string,
    timeoutMs = body ? COMMAND_TIMEOUT_MS : TIMEOUT_MS,
  ): Promise<Output> {
    const { token, ca } = this.#access;
    const url = new URL(`/v1/commands/${id}`, this.origin);
    if (body) url.searchParams.set("wait", "false");
    url.searchParams.set("agent_token", token);
    const response = await httpRequest({
      url,
      permit: ({ hostname }) => this.#allow.machineAddresses(hostname),
      method: body ? "POST" : "GET",
      headers: { accept: "application/json", "content-type": "application/json", ...traceHeaders() },
      body,
      verify: ca ? { ca } : true,
      caSetting: "the machine's clock, by which the agent dates it",
      timeoutMs,
      maxRedirects: 0,
      signal: this.#signal,
    });
    const json = v.safeParse(v.pipe(v.string(), v.parseJson()), await response.text(MAX_ANSWER_BYTES));
    const document = json.success ? json.output : undefined;
    if (response.status !== 200) throw this.#failure(response.status, document);
    const parsed = v.safeParse(schema, document);
    if (parsed.success) return parsed.output;
    throw new CommandFailure(
      "failed",
      `${this.origin} does not answer like ironic-python-agent. Check the ramdisk.`,
    );
  }

  #failure(status: number, document: unknown): CommandFailure {
    const agent = `The agent at ${this.origin}`;
    if (status === 401) {
      const message = `${agent} rejected its token. Check whether the machine rebooted, or another one took its address.`;
      return new CommandFailure("denied", message);
    }
    const said = v.is(fault, document) ? `: ${this.#quote(document.faultstring)}` : "";
    const message = `${agent} answered HTTP ${status}${said}. Check its log on the machine's console.`;
    if (status === 404) return new NotFound("failed", message);
    if (status === 409) return new AgentBusy("failed", message);
    return new CommandFailure([502, 503, 504].includes(status) ? "unreachable" : "failed", message);
  }
}
