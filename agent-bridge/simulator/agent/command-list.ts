/** The agent runs one command at a time, and remembers every result until it is powered off. */
import { randomUUID } from "node:crypto";
import { AgentError } from "./errors.ts";
import type { Extensions, Work } from "./extensions.ts";
import type { AgentHost } from "./host.ts";
import type { CommandResult } from "./memory.ts";

interface Entry {
  result: CommandResult;
  synchronous: boolean;
  ended: Promise<void>;
}

export class CommandList {
  readonly #host: AgentHost;
  readonly #extensions: Extensions;
  readonly #onBackgroundEnd: () => void;
  readonly #entries: Entry[] = [];

  constructor(host: AgentHost, extensions: Extensions, onBackgroundEnd: () => void) {
    this.#host = host;
    this.#extensions = extensions;
    this.#onBackgroundEnd = onBackgroundEnd;
    for (const { name, params, result } of host.memory.commands)
      this.#track(this.#find(name)(params), result);
  }

  /** Oldest first. */
  list(): CommandResult[] {
    return this.#entries.map(({ result }) => result);
  }

  async get(id: string, wait: boolean): Promise<CommandResult> {
    const entry = this.#entries.find(({ result }) => result.id === id);
    if (!entry)
      throw new AgentError("RequestedObjectNotFoundError", `Command Result with id ${id} not found.`);
    if (wait) await entry.ended;
    return entry.result;
  }

  async execute(name: string, params: unknown, wait: boolean): Promise<CommandResult> {
    const last = this.#entries.at(-1);
    if (last?.result.command_status === "RUNNING") {
      if (!last.synchronous)
        throw new AgentError("AgentIsBusy", `executing command ${last.result.command_name}`);
      await last.ended;
      return this.execute(name, params, wait);
    }

    const work = this.#find(name)(params);
    const result: CommandResult = {
      id: randomUUID(),
      command_name: name.slice(name.indexOf(".") + 1),
      command_status: "RUNNING",
      command_error: null,
      command_result: null,
    };
    this.#host.remember({ commands: [...this.#host.memory.commands, { name, params, result }] });
    const accepted = this.#host.emit(`command:${work.label}`);
    const ended = this.#track(work, result, accepted);
    await (wait || work.synchronous ? ended : accepted);
    return result;
  }

  /** Lists the command, and runs it unless it has ended. */
  #track(work: Work, result: CommandResult, accepted = Promise.resolve()): Promise<void> {
    const ended = accepted
      .then(() => (result.command_status === "RUNNING" ? this.#run(work, result) : undefined))
      .catch((error: unknown) => {
        if (!this.#host.signal.aborted) throw error;
      });
    this.#entries.push({ result, synchronous: work.synchronous, ended });
    return ended;
  }

  #find(name: string) {
    const [extension, command] = name.split(".");
    if (command === undefined) {
      throw new AgentError("InvalidCommandError", "Command name must be of the form <extension>.<name>");
    }
    const found = this.#extensions[name];
    if (found) return found;
    throw Object.keys(this.#extensions).some((known) => known.startsWith(`${extension}.`))
      ? new AgentError("InvalidCommandError", `Unknown command: ${command}`)
      : new AgentError("RequestedObjectNotFoundError", `Extension with id ${extension} not found.`);
  }

  async #run(work: Work, result: CommandResult): Promise<void> {
    const outcome = await work.run().then(
      (value) => ({ command_status: "SUCCEEDED", command_result: value }),
      (error: unknown) => {
        const failure =
          error instanceof AgentError ? error : new AgentError("CommandExecutionError", `${error}`);
        const command_status =
          failure.document.type === "VersionMismatch" ? "CLEAN_VERSION_MISMATCH" : "FAILED";
        return { command_status, command_error: failure.document };
      },
    );
    // No caller learns the outcome before the observer has had its turn.
    await this.#host.emit(`command-done:${work.label}`);
    Object.assign(result, outcome);
    this.#host.remember({ commands: this.#host.memory.commands });
    if (!work.synchronous || this.#host.memory.silent) this.#onBackgroundEnd();
  }
}
