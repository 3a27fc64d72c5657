/**
 * Takes one command through the agent to its end.
 *
 * The agent has no idempotency key, but it lists its commands in order. So the id of the last one is
 * checkpointed before ours is sent, and in doubt ours is looked for after it.
 */
import { setTimeout as sleep } from "node:timers/promises";
import type { Setback } from "../../src/bridges/protocol/commands.ts";
import { type Checkpoint, CommandFailure, isUnreachable, type Run } from "../handler.ts";
import { AgentBusy, type AgentClient, type AgentCommand } from "./agent-client.ts";

export interface Patience {
  /** Between polls, once the quick first ones are over, and between tries. */
  pauseMs: number;
  unreachableMs: number;
}

export const PATIENCE: Patience = { pauseMs: 1000, unreachableMs: 180_000 };
const FIRST_POLL_MS = 25;
/** The agent looks this often whether it should stop serving. */
const STOPPING_MS = 100;

export interface Prepared {
  params: object;
  /** More for the checkpoint. */
  note?: Checkpoint;
}

/** The command did not end, and may be given again. */
export class SetBack extends CommandFailure {
  readonly setback: Setback;

  constructor(setback: Setback, message: string) {
    super("failed", `${message} Check the machine's console.`);
    this.setback = setback;
  }
}

const isRunning = (command: AgentCommand) => command.command_status === "RUNNING";

export class AgentSession {
  readonly #client: AgentClient;
  readonly #run: Run;
  readonly #patience: Patience;
  readonly #isGone: () => boolean;
  /** Whether the command may have reached the agent. */
  #sent: boolean;

  constructor(client: AgentClient, run: Run, patience: Patience, isGone = () => false) {
    this.#client = client;
    this.#run = run;
    this.#patience = patience;
    this.#isGone = isGone;
    this.#sent = run.resumed !== undefined;
  }

  /** For a command that is safe to repeat. `label` names it to the operator. */
  async ask(name: string, label: string, params: object): Promise<unknown> {
    for (;;) {
      const command = await this.#persist(() => this.#offer(name, params));
      if (command) return this.#finish(command, label);
      await this.#pause(this.#patience.pauseMs);
    }
  }

  /** For a command that must not run twice. `prepare` is skipped if an earlier run got it started. */
  async runOnce(name: string, label: string, prepare: () => Promise<Prepared>): Promise<unknown> {
    const after = this.#run.resumed?.after;
    const earlier =
      typeof after === "string" ? await this.#persist(() => this.#findLost(name, after)) : undefined;
    return this.#finish(earlier ?? (await this.#send(name, await prepare())), label);
  }

  /** For a command after which the agent answers no more, so that silence is the only proof of a lost answer. */
  async runLast(name: string, label: string, params: object): Promise<void> {
    if (!this.#sent) await this.#idle();
    await this.#run.checkpoint({ sent: true });
    const deadline = Date.now() + this.#patience.unreachableMs;
    let taken = false;
    while (!this.#sent || (await this.#client.answers())) {
      if (Date.now() >= deadline)
        throw new CommandFailure(
          "failed",
          `The agent could not ${label}: it still answers. Check the ramdisk.`,
        );
      this.#sent = true;
      const command: AgentCommand | undefined = taken
        ? undefined
        : await this.#offer(name, params).catch((error) => {
            if (isUnreachable(error)) return undefined;
            throw error;
          });
      if (command) taken = await this.#finish(command, label).then(() => true);
      await this.#pause(Math.min(STOPPING_MS, this.#patience.pauseMs));
    }
  }

  #restarted(): SetBack {
    const agent = `The agent at ${this.#client.origin}`;
    return this.#sent
      ? new SetBack("restarted", `${agent} restarted in mid-command.`)
      : new SetBack("absent", `${agent} has restarted.`);
  }

  async #send(name: string, { params, note }: Prepared): Promise<AgentCommand> {
    for (;;) {
      const after = await this.#idle();
      await this.#run.checkpoint({ ...note, after });
      this.#sent = true;
      let inDoubt = false;
      const command = await this.#persist(async () => {
        const lost = inDoubt ? await this.#findLost(name, after) : undefined;
        if (lost) return lost;
        const wasInDoubt = inDoubt;
        inDoubt = true;
        const taken = await this.#offer(name, params);
        // What keeps it busy may be our own earlier request, which arrived late.
        return taken ?? (wasInDoubt ? this.#findLost(name, after) : undefined);
      });
      if (command) return command;
      await this.#pause(this.#patience.pauseMs);
    }
  }

  /** Undefined if the agent is busy. */
  #offer(name: string, params: object): Promise<AgentCommand | undefined> {
    return this.#client.start(name, params).catch((error) => {
      if (error instanceof AgentBusy) return undefined;
      throw error;
    });
  }

  async #findLost(name: string, after: string): Promise<AgentCommand | undefined> {
    const look = async () => {
      const commands = await this.#client.list();
      const position = commands.findIndex(({ id }) => id === after);
      if (after !== "" && position === -1) {
        throw this.#restarted();
      }
      return commands.slice(position + 1).find(({ command_name }) => name.endsWith(`.${command_name}`));
    };
    // The second look is for a request that the agent was still reading.
    return (await look()) ?? this.#pause(this.#patience.pauseMs).then(look);
  }

  /** Waits for what the agent is doing, such as a cancelled step. Returns its last command's id, or "". */
  async #idle(): Promise<string> {
    const last = (await this.#persist(() => this.#client.list())).at(-1);
    if (last) await this.#poll(last);
    return last?.id ?? "";
  }

  async #poll(first: AgentCommand): Promise<AgentCommand> {
    let command = first;
    for (let pause = FIRST_POLL_MS; isRunning(command); pause *= 1.5) {
      await this.#pause(Math.min(pause, this.#patience.pauseMs));
      command = await this.#persist(() => this.#client.get(first.id));
    }
    return command;
  }

  async #finish(started: AgentCommand, label: string): Promise<unknown> {
    const command = await this.#poll(started);
    if (command.command_status === "SUCCEEDED") return command.command_result;
    if (command.command_status.endsWith("VERSION_MISMATCH"))
      throw new SetBack("changed", `The agent would not ${label}, since its hardware managers have changed.`);
    throw new CommandFailure(
      "failed",
      `The agent could not ${label}: ${this.#client.errorOf(command)}. Check its log on the machine's console.`,
    );
  }

  /** Outlasts a short loss of the agent, as when a step resets its NIC. */
  async #persist<Result>(call: () => Promise<Result>): Promise<Result> {
    const deadline = Date.now() + this.#patience.unreachableMs;
    for (;;) {
      try {
        return await call();
      } catch (error) {
        if (this.#isGone()) throw this.#restarted();
        if (!isUnreachable(error)) throw error;
        if (Date.now() >= deadline) {
          const seconds = Math.ceil(this.#patience.unreachableMs / 1000);
          throw new CommandFailure(
            "unreachable",
            `The agent has not answered for ${seconds} s: ${error.message}`,
          );
        }
        await this.#pause(this.#patience.pauseMs);
      }
    }
  }

  #pause(ms: number): Promise<void> {
    return sleep(ms, undefined, { signal: this.#run.signal });
  }
}
