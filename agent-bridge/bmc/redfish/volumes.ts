/** Making and deleting volumes. A controller does it at once, as a task, or at the next restart. */
import type { CommandArgs, Staged } from "../../../src/bridges/protocol/commands.ts";
import { volumesOf } from "./storage.ts";
import { followTask, startedTask, startTask } from "./tasks.ts";
import type { Job } from "./watch.ts";

export async function createVolume(job: Job, wanted: CommandArgs<"volume.create">): Promise<Staged> {
  const volumes = await job.ask((machine) => volumesOf(machine, wanted.controller));
  const before = Number(job.run.resumed?.volumesBefore ?? volumes.count);
  let task = startedTask(job);
  if (task === undefined) {
    const notes = { volumesBefore: before };
    task = await startTask(job, {
      call: volumes.creation(wanted),
      notes,
      tookEffect: volumes.count > before,
    });
  }
  return finish(job, task, volumes.onReset, wanted.timeoutSeconds);
}

export async function deleteVolume(job: Job, wanted: CommandArgs<"volume.delete">): Promise<Staged> {
  const volumes = await job.ask((machine) => volumesOf(machine, wanted.controller));
  const call = volumes.deletion(wanted.volume);
  if (!call) return { restart: false };
  let task = startedTask(job);
  if (task === undefined) task = await startTask(job, { call, notes: {}, tookEffect: false });
  return finish(job, task, volumes.onReset, wanted.timeoutSeconds);
}

async function finish(
  job: Job,
  task: string | null,
  onReset: boolean,
  timeoutSeconds: number,
): Promise<Staged> {
  if (!task) return { restart: onReset };
  const staged = onReset || (await followTask(job, task, { timeoutSeconds, untilStaged: true })) === "staged";
  return staged ? { restart: true, task } : { restart: false };
}
