/** Runs a long program that works on a disk, so that it can be ended with all that it has started. */
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { type FileHandle, open, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { errorCode } from "../../error-text.ts";
import { CommandFailure, type Run } from "../../handler.ts";
import { birthOf, endGroup, endLeftover } from "../../process-group.ts";
import type { HostBasics } from "../host.ts";

const READ_BYTES = 256 * 1024;
const TAIL_LINES = 20;
const TAIL_CHARACTERS = 3000;

export interface Program {
  command: [program: string, ...args: string[]];
  cwd?: string;
  env: NodeJS.ProcessEnv;
  /** The stream that carries data. Its other output is kept for the `Ending`. */
  data?: "stdin" | "stdout";
  /** Left out of that output. */
  secrets?: string[];
}

/** With a checkpoint, a run that a crash of the bridge left behind is ended before the next begins. */
export type Supervision = Pick<Run, "signal"> & Partial<Run>;

export interface Ending {
  /** As in "exited with exit code 1". Undefined on success. */
  failure: string | undefined;
  output: string;
}

interface Started {
  stdin: Writable | null;
  stdout: Readable | null;
  ended: Promise<Ending>;
  kill(): void;
}

function withoutSecrets(text: string, secrets: string[]): string {
  const lines = secrets.flatMap((secret) => secret.split("\n").map((line) => line.trim()));
  return [...secrets, ...lines.filter((line) => line.length >= 4)]
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .reduce((rest, secret) => rest.replaceAll(secret, "<redacted>"), text);
}

async function readTail(file: FileHandle, secrets: string[]): Promise<string> {
  const position = Math.max(0, (await file.stat()).size - READ_BYTES);
  const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(READ_BYTES), position });
  const text = withoutSecrets(buffer.toString("utf8", 0, bytesRead), secrets);
  const lines = text.trimEnd().split("\n").slice(-TAIL_LINES);
  return lines
    .map((line) => line.replace(/\p{Cc}/gu, " ").trimEnd())
    .join("\n")
    .slice(-TAIL_CHARACTERS);
}

export async function startProgram(host: HostBasics, program: Program, run: Supervision): Promise<Started> {
  await endLeftover(run.resumed);
  // A file, since a script cannot open /dev/stderr on the socket that Node would give it.
  const path = join(host.directory, `output-${randomUUID()}`);
  const output = await open(path, "ax+", 0o600);
  await rm(path);
  const [file, ...args] = program.command;
  const { cwd, env, data, secrets = [] } = program;
  const child = await (async () => {
    run.signal.throwIfAborted();
    const stdin = data === "stdin" ? "pipe" : "ignore";
    const stdout = data === "stdout" ? "pipe" : output.fd;
    const spawned = spawn(file, args, { cwd, env, stdio: [stdin, stdout, output.fd], detached: true });
    await once(spawned, "spawn");
    return spawned;
  })().catch(async (error) => {
    await output.close();
    throw new CommandFailure("failed", `${file} could not be started (${errorCode(error)}).`);
  });
  const pid = Number(child.pid);
  let isRunning = true;
  let ending: Promise<void> | undefined;
  const kill = () => {
    if (isRunning) ending ??= endGroup(pid);
  };
  run.signal.addEventListener("abort", kill);
  // Node discards what nobody is reading when the program ends.
  child.stdout?.on("readable", () => {});
  const noted = birthOf(pid).then((birth) => run.checkpoint?.({ pid, birth }).catch(kill));
  const ended = once(child, "exit").then(async ([status, killedBy]) => {
    isRunning = false;
    run.signal.removeEventListener("abort", kill);
    await Promise.all([noted, ending]);
    const how = killedBy ? `terminated by signal ${killedBy}` : `exited with exit code ${status}`;
    const tail = await readTail(output, secrets).catch(() => "");
    await output.close();
    return { failure: status === 0 ? undefined : how, output: tail };
  });
  return { stdin: child.stdin, stdout: child.stdout, ended, kill };
}

export async function runProgram(host: HostBasics, program: Program, run: Supervision): Promise<Ending> {
  const ending = await (await startProgram(host, program, run)).ended;
  run.signal.throwIfAborted();
  return ending;
}
