/** Requests that a BMC may carry out as a task: starting one only once, and following it to its end. */
import * as v from "valibot";
import { type Checkpoint, CommandFailure } from "../../handler.ts";
import { lastSegment, type RedfishMachine } from "./machine.ts";
import { isRejection } from "./rejection.ts";
import { lenient, link, message, parseDocument, part, text } from "./resources.ts";
import type { Call } from "./transport.ts";
import { withoutSecrets } from "./url-secrets.ts";
import { type Job, watch } from "./watch.ts";

/** A new Dell job can be 404 for a moment. */
const APPEAR_MS = 30_000;
/** A task that has not begun by now is taken to be waiting for a restart. */
const BEGIN_MS = 60_000;
const FAILED = ["Exception", "Killed", "Cancelled"];
const NOT_BEGUN = ["New", "Pending", "Starting", "Suspended"];
const ASKS_FOR_RESTART = /AwaitTo|ResetRequired|scheduled|\b(reboot|restart|reset)\b/i;
const MAX_DETAIL_LENGTH = 500;

const taskService = v.object({ Tasks: link });
const task = v.object({
  "@odata.id": text,
  TaskState: text,
  TaskStatus: text,
  Messages: lenient(v.array(message)),
  Payload: part({ TargetUri: text }),
});

async function taskPaths(machine: RedfishMachine): Promise<string[] | undefined> {
  const path = (await machine.follow((await machine.root()).Tasks, taskService))?.document.Tasks;
  return path ? machine.memberPaths(path) : undefined;
}

interface Request {
  call: Omit<Call, "signal">;
  /** Kept in each checkpoint. */
  notes: Checkpoint;
  /** Whether the machine shows the effect of a request that a crash left in doubt. */
  tookEffect: boolean;
}

/** The task that a crashed run had started: a path, null if the BMC made none, or undefined. */
export function startedTask({ run: { resumed } }: Job): string | null | undefined {
  return typeof resumed?.task === "string" ? resumed.task || null : undefined;
}

/** Sends a request that must not be sent twice. Gives its task, or null if the BMC did it at once. */
export function startTask(job: Job, { call, notes, tookEffect }: Request): Promise<string | null> {
  const { resumed, checkpoint } = job.run;
  const started = async (path: string | undefined) => {
    await checkpoint({ ...notes, task: path ?? "" });
    return path ?? null;
  };
  return job.ask(async (machine) => {
    const paths = await taskPaths(machine);
    if (typeof resumed?.tasksBefore === "string") {
      const before = resumed.tasksBefore.split(" ");
      const added = await machine.followAll(
        paths?.filter((path) => !before.includes(lastSegment(path))),
        task,
      );
      const ours = added.find(({ document }) => (document.Payload?.TargetUri ?? call.path) === call.path);
      if (ours || tookEffect) return started(ours?.path);
      if (!paths) {
        const doubt = `The bridge restarted while it sent a request, and ${machine.name} lists no tasks that would show whether it arrived. Check the BMC, and try again.`;
        throw new CommandFailure("failed", doubt);
      }
    }
    await checkpoint({ ...notes, tasksBefore: (paths ?? []).map(lastSegment).join(" ") });
    const { status, headers, text } = await machine.send(call);
    const body = parseDocument(task, text);
    // The task outlasts its monitor, which may be gone once it has told the outcome.
    const own = body?.TaskState ? body["@odata.id"] : undefined;
    return started(own ?? (status === 202 ? headers.location : undefined));
  });
}

interface Following {
  timeoutSeconds: number;
  /** Whether a task that waits for a restart is an answer, and not something to wait out. */
  untilStaged: boolean;
}

/** `lost` is a task that is gone with no outcome, as after a restart of the BMC. Throws if it failed. */
export async function followTask(job: Job, path: string, following: Following) {
  const { timeoutSeconds, untilStaged } = following;
  const since = performance.now();
  let known = !untilStaged || job.run.resumed !== undefined;
  // The cast keeps the compiler from narrowing what the callback sets.
  let end = "completed" as "completed" | "staged" | "lost";
  await watch(job, timeoutSeconds, async (machine) => {
    const answer = await machine.send({ method: "GET", path }).catch((error) => {
      if (!isRejection(error, 404, 410)) throw error;
    });
    if (!answer) {
      if (!known && performance.now() - since < APPEAR_MS) return `the task ${path} has not appeared`;
      end = "lost";
      return undefined;
    }
    known = true;
    const { TaskState, TaskStatus, Messages = [] } = parseDocument(task, answer.text) ?? {};
    // A monitor gives the operation's own answer once that is done.
    const state = TaskState ?? (answer.status === 202 ? "Running" : "Completed");
    const words = Messages.map(({ Message, MessageId }) => Message ?? MessageId).join(" ");
    const said = words.replace(/\w+:\/\/[^\s"']+/g, withoutSecrets).slice(-MAX_DETAIL_LENGTH);
    if (FAILED.includes(state) || (state === "Completed" && TaskStatus === "Critical")) {
      const failure = `${machine.name} ended its task ${path} as ${state}${said && ` (${said})`}. Check the BMC's job log.`;
      throw new CommandFailure("failed", failure);
    }
    if (state === "Completed") return undefined;
    const { Message, MessageId } = Messages.at(-1) ?? {};
    const waits = ASKS_FOR_RESTART.test(`${MessageId} ${Message}`) || performance.now() - since > BEGIN_MS;
    if (!(untilStaged && waits && NOT_BEGUN.includes(state)))
      return `the task ${path} is ${state}${said && ` (${said})`}`;
    end = "staged";
    return undefined;
  });
  return end;
}
