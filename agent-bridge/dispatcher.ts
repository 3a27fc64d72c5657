/** Runs each command once, however often the control plane sends it and whichever end restarts. */
import * as v from "valibot";
import { type CommandName, commands } from "../src/bridges/protocol/commands.ts";
import { hostCommands } from "../src/bridges/protocol/hosts.ts";
import {
  type Command,
  type FailureKind,
  FENCING_COMMANDS,
  type Outcome,
} from "../src/bridges/protocol/tunnel.ts";
import { errorCode } from "./error-text.ts";
import { type Checkpoint, CommandFailure, type Handlers, type Run } from "./handler.ts";
import type { Journal, JournalEntry } from "./journal.ts";
import type { Log } from "./log.ts";
import type { Meter } from "./metrics/meter.ts";
import type { Precedence } from "./power-sync/precedence.ts";
import { endLeftover } from "./process-group.ts";
import { traced } from "./trace.ts";

const CANCEL = "commands.cancel";
const COLLECT_WITHIN_MS = 60_000;
const MAX_WAIT_MS = 3_600_000;
/** Devices choose much of an outcome's text, and it must fit the journal, a frame and the node's row. */
const MAX_RESULT_BYTES = 32 * 1024;
const MAX_QUERY_RESULT_BYTES = 900 * 1024;
const MAX_MESSAGE_LENGTH = 4096;
const MOST_RUNNING = 20_000;
/** Commands that outlast their callers' wait pile up behind a slow device. */
const MOST_OVERDUE_OF_NODE = 32;
/** What turns a family of commands on, where it is not `[netboot]`. */
const CONFIG_TABLES: Record<string, string> = { ovn: "ovn", switches: "switches" };
const CANCELLED = new CommandFailure("failed", "The command was cancelled.");
const STOPPING = new Error("The bridge is stopping.");

type Subject = Pick<Command, "id" | "node" | "name">;
type Action = (run: Run) => Promise<unknown>;

interface Running extends Subject {
  controller: AbortController;
  /** Undefined if the bridge's stop cut the command short. */
  ended: Promise<Outcome | undefined>;
  answeredRunning: boolean;
}

export interface DispatcherOptions {
  handlers: Partial<Handlers>;
  journal: Pick<Journal, "get" | "record" | "unfinished">;
  precedence?: Pick<Precedence, "command">;
  log: Log;
  meter?: Pick<Meter, "command">;
  /** A command that had answered `running` has its outcome. */
  onFinished(node: string): void;
}

export class Dispatcher {
  readonly #options: DispatcherOptions;
  readonly #handlers: Partial<Handlers>;
  readonly #running = new Map<string, Running>();
  /** Queries that outlasted their caller's wait. Run anew at each repeat, a slow one would never be heard. */
  readonly #uncollected = new Map<string, Outcome>();
  #stopped = false;

  constructor(options: DispatcherOptions) {
    this.#options = options;
    this.#handlers = { ...options.handlers, [CANCEL]: (_args, { node }) => this.#cancel(node) };
  }

  /** The outcome, or `running` after the command's `waitMs`. Undefined if the bridge is stopping. */
  async dispatch(command: Command): Promise<Outcome | undefined> {
    if (this.#stopped) return undefined;
    const joined = this.#running.get(command.id);
    if (joined) return waitFor(joined, command.waitMs);
    const known = this.#uncollected.get(command.id) ?? this.#options.journal.get(command.id)?.outcome;
    this.#uncollected.delete(command.id);
    if (known) return known;
    // Nothing is started, and the control plane repeats what it still wants.
    if (!this.#hasRoomFor(command)) return { status: "running" };
    const action = this.#prepare(command);
    if (typeof action !== "string") return waitFor(this.#start(command, action), command.waitMs);
    const { id, node, name } = command;
    const fields = { id, node, name, kind: "refused", cause: action };
    await traced(command, async () => this.#options.log.warn("Command failed", fields));
    this.#options.meter?.command(isCommandName(name) ? name : "unknown", "refused", 0);
    return failure("refused", action);
  }

  async stop(): Promise<void> {
    this.#stopped = true;
    await abortAll([...this.#running.values()], STOPPING);
  }

  /** A fence is sent only once, so its commands always run. */
  #hasRoomFor({ id, node, name }: Subject): boolean {
    if (FENCING_COMMANDS.some((each) => each === name)) return true;
    let overdue = 0;
    for (const each of this.#running.values()) if (each.answeredRunning && each.node === node) overdue++;
    if (overdue < MOST_OVERDUE_OF_NODE && this.#running.size < MOST_RUNNING) return true;
    this.#options.log.warn("Too many commands are under way; this one is not started", { id, node, name });
    return false;
  }

  /** The command's work, or why it is refused. */
  #prepare({ name, args }: Command): Action | string {
    if (!isCommandName(name)) return `This bridge does not know the command ${name}. Upgrade the bridge.`;
    const handler = this.#handlers[name];
    if (!handler) {
      const table =
        name in hostCommands ? "hypervisor" : (CONFIG_TABLES[name.slice(0, name.indexOf("."))] ?? "netboot");
      return `This bridge is not set up for ${name}. Check the [${table}] table in its config.`;
    }
    const parsed = v.safeParse(commands[name].args, args);
    if (!parsed.success) {
      const fields = new Set(parsed.issues.map((issue) => v.getDotPath(issue) ?? "args"));
      return `${name} has missing or invalid arguments: ${[...fields].join(", ")}. Check that the bridge is as new as the control plane.`;
    }
    // The name picked both the schema and the handler, which the compiler cannot follow.
    const action: Action = (run) => handler(parsed.output as never, run);
    const bmc = "bmc" in parsed.output ? parsed.output.bmc : undefined;
    return (run) => this.#options.precedence?.command(run.node, bmc, () => action(run)) ?? action(run);
  }

  #start(command: Command, action: Action): Running {
    const { id, node, name } = command;
    const subject = { id, node, name };
    const controller = new AbortController();
    const startedAt = performance.now();
    const ended = traced(command, () => this.#execute(subject, action, controller.signal)).then((outcome) => {
      this.#running.delete(id);
      if (outcome) {
        const how =
          outcome.status !== "failed" ? "done" : controller.signal.aborted ? "cancelled" : outcome.kind;
        this.#options.meter?.command(name, how, (performance.now() - startedAt) / 1000);
      }
      if (!outcome || !running.answeredRunning) return outcome;
      if (isQuery(subject)) {
        this.#uncollected.set(id, outcome);
        setTimeout(() => this.#uncollected.delete(id), COLLECT_WITHIN_MS).unref();
      }
      this.#options.onFinished(node);
      return outcome;
    });
    const running: Running = { ...subject, controller, ended, answeredRunning: false };
    this.#running.set(id, running);
    return running;
  }

  async #execute(subject: Subject, action: Action, signal: AbortSignal): Promise<Outcome | undefined> {
    const { journal, log } = this.#options;
    const resumed = journal.get(subject.id)?.checkpoint;
    const checkpoint = (progress: Checkpoint | undefined) =>
      this.#record({ ...subject, checkpoint: progress });
    let outcome: Outcome;
    try {
      await checkpoint(resumed);
      signal.throwIfAborted();
      outcome = success(subject, await action({ node: subject.node, signal, resumed, checkpoint }));
      if (!isQuery(subject)) log.info("Command done", subject);
    } catch (error) {
      if (signal.reason === STOPPING) return undefined;
      const { kind, message } = signal.aborted ? CANCELLED : this.#explain(subject, error);
      outcome = failure(kind, message);
      log.warn("Command failed", { ...subject, kind, cause: message.slice(0, MAX_MESSAGE_LENGTH) });
    }
    // The device has acted, so its outcome is given even if the disk will not take it.
    await this.#record({ ...subject, outcome }).catch(({ message }) => log.error(message, subject));
    return outcome;
  }

  async #record(entry: Omit<JournalEntry, "at">): Promise<void> {
    if (isQuery(entry)) return;
    await this.#options.journal.record(entry).catch((error) => {
      const message = `The bridge cannot write its journal (${errorCode(error)}). Check the disk that holds its state_dir.`;
      throw new CommandFailure("failed", message);
    });
  }

  #explain(subject: Subject, error: unknown): CommandFailure {
    if (error instanceof CommandFailure) return error;
    // An unexpected error's message may quote an argument, so only its type and place are kept.
    const { name, message, stack = "" } = error instanceof Error ? error : new Error();
    const frames = stack.replace(message, "").match(/^\s+at .*/gm) ?? [];
    this.#options.log.error("Unexpected error", { ...subject, error: name, stack: frames.join("\n") });
    const type = error instanceof Error && "code" in error ? errorCode(error) : name;
    return new CommandFailure("failed", `${subject.name} hit an unexpected ${type}. Check the bridge's log.`);
  }

  async #cancel(node: string): Promise<Record<string, never>> {
    // Cancels leave each other alone, or two of them would wait for each other.
    const victims = [...this.#running.values()].filter((each) => each.node === node && each.name !== CANCEL);
    // What a restart interrupted is closed too, so that a late repeat cannot resume it.
    const interrupted = this.#options.journal.unfinished(node).filter(({ id }) => !this.#running.has(id));
    const outcome = failure(CANCELLED.kind, CANCELLED.message);
    await Promise.all([
      abortAll(victims, CANCELLED),
      ...interrupted.flatMap((each) => [this.#record({ ...each, outcome }), endLeftover(each.checkpoint)]),
    ]);
    return {};
  }
}

function isCommandName(name: string): name is CommandName {
  return Object.hasOwn(commands, name);
}

const isQuery = ({ name }: Pick<Subject, "name">) => isCommandName(name) && "query" in commands[name];

function success({ name }: Subject, value: unknown): Outcome {
  const limit = isQuery({ name }) ? MAX_QUERY_RESULT_BYTES : MAX_RESULT_BYTES;
  if (Buffer.byteLength(JSON.stringify({ value })) <= limit) return { status: "done", value };
  const message = `The answer to ${name} is larger than ${limit} bytes. Check the device's address and firmware.`;
  throw new CommandFailure("failed", message);
}

function failure(kind: FailureKind, message: string): Outcome {
  return { status: "failed", kind, message: message.slice(0, MAX_MESSAGE_LENGTH) };
}

async function abortAll(victims: Running[], reason: Error): Promise<void> {
  for (const { controller } of victims) controller.abort(reason);
  await Promise.all(victims.map(({ ended }) => ended));
}

function waitFor(running: Running, waitMs: number): Promise<Outcome | undefined> {
  return new Promise((resolve) => {
    const giveUp = () => {
      running.answeredRunning = true;
      resolve({ status: "running" });
    };
    const timer = setTimeout(giveUp, Math.min(Math.max(waitMs, 0), MAX_WAIT_MS));
    void running.ended.then(resolve).finally(() => clearTimeout(timer));
  });
}
