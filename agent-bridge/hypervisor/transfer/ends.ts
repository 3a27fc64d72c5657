/** Where a transfer's data comes from, and where it goes: a disk, through its OS's script, or a dump. */
import { pipeline } from "node:stream/promises";
import type { DiskEnd, Sink, Source } from "../../../src/bridges/protocol/os.ts";
import { CommandFailure } from "../../handler.ts";
import { MIB } from "../disks/blocks.ts";
import { devicePath } from "../disks/devices.ts";
import type { HostBasics } from "../host.ts";
import { type Ending, type Supervision, startProgram } from "../os/program.ts";
import { type Data, overwriting, readRaw, writeData } from "../os/raw-data.ts";
import { instanceScript, scriptProblem } from "../os/scripts.ts";
import { exportedFile, writeDump } from "./exports.ts";

/** These give a script a true pipe, which unlike Node's socket it can open as /dev/stdin or /dev/stdout. */
const PIPELINES = {
  export: { data: "stdout", shell: 'set -o pipefail; EXP_SIZE_FD=3 "$0" 3>/dev/null | cat' },
  import: { data: "stdin", shell: 'cat | { "$0" && cat >/dev/null; }' },
} as const;

/** `script` is undefined where the disk is to be copied byte for byte. */
async function openDisk(host: HostBasics, end: DiskEnd, name: keyof typeof PIPELINES, run: Supervision) {
  const device = await devicePath(host, end.disk);
  const prefix = name.toUpperCase();
  const program = await instanceScript(host, end.installation, name, {
    [`${prefix}_DEVICE`]: device,
    [`${prefix}_DISK_PATH`]: device,
    [`${prefix}_INDEX`]: String(end.index),
  });
  if (!program) return { device };
  const { data, shell } = PIPELINES[name];
  const script = await startProgram(
    host,
    { ...program, command: ["bash", "--norc", "-c", shell, ...program.command], data },
    run,
  );
  return { device, script };
}

function requireSuccess(name: string, ending: Ending): void {
  const problem = scriptProblem(name, ending);
  if (problem) throw new CommandFailure("failed", problem);
}

/** It throws in place of ending, unless the data was whole. */
export async function* readSource(host: HostBasics, source: Source, signal: AbortSignal): Data {
  if (source.kind === "dump") {
    const path = await exportedFile(host, source.path);
    if (!path) throw new CommandFailure("failed", `The dump '${source.path}' is missing.`);
    return yield* readRaw(path, signal);
  }
  const { device, script } = await openDisk(host, source, "export", { signal });
  if (!script?.stdout) return yield* readRaw(device, signal, source.disk.size * MIB);
  try {
    yield* script.stdout;
    requireSuccess("export", await script.ended);
  } finally {
    script.kill();
    await script.ended;
  }
}

export async function writeSink(host: HostBasics, sink: Sink, data: Data, run: Supervision): Promise<void> {
  if (sink.kind === "dump") return writeDump(host, sink.instance, sink.file, data);
  const { device, script } = await openDisk(host, sink, "import", run);
  if (!script?.stdin) return overwriting(device, sink.disk, (target) => writeData(target, data, sink.disk));
  let sourceFault: unknown;
  async function* watched(): Data {
    try {
      yield* data;
    } catch (error) {
      sourceFault = error;
      // Before it can take the end of its input for the end of the data.
      script?.kill();
    }
  }
  const writeFault = await pipeline(watched(), script.stdin).catch((error: unknown) => error);
  const ending = await script.ended;
  if (sourceFault) throw sourceFault;
  requireSuccess("import", ending);
  if (writeFault) throw writeFault;
}
