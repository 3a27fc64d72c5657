/** Tasks. They move on when they are looked at, so that no test depends on a clock. */
import type { Reply } from "./loopback-server.ts";
import { link, RedfishPath, resource } from "./redfish-documents.ts";
import { type Bmc, type Endpoints, listed } from "./redfish-endpoint.ts";
import type { Task } from "./redfish-state.ts";

const TASKS_PATH = `${RedfishPath.taskService}/Tasks`;
const MONITORS_PATH = `${RedfishPath.taskService}/TaskMonitors`;
const HIDDEN_LOOKS = 2;
const SILENT_REQUESTS = 5;
const KEPT_TASKS = 20;

export function startTask({ state }: Bmc, task: Omit<Task, "looks">): Reply {
  const id = `${++state.lastId}`;
  state.tasks = {
    ...Object.fromEntries(Object.entries(state.tasks).slice(1 - KEPT_TASKS)),
    [id]: { ...task, looks: 0 },
  };
  return { status: 202, headers: { Location: `${MONITORS_PATH}/${id}` }, body: taskDocument(id, task) };
}

export const AT_NEXT_START = {
  state: "Pending",
  message: "The task is scheduled for the next restart.",
} as const;
export const UNDER_WAY = { state: "Running", message: "The task is under way." } as const;

export function finishPendingTasks(bmc: Bmc): void {
  for (const task of Object.values(bmc.state.tasks)) if (task.state === "Pending") finish(bmc, task);
}

function finish({ state, has, passing }: Bmc, task: Task): void {
  const { effect } = task;
  Object.assign(task, { state: "Completed", message: "The task is complete." });
  if (!effect) return;
  if ("create" in effect) state.volumes[++state.lastId] = effect.create;
  else if ("delete" in effect) delete state.volumes[effect.delete];
  else {
    state.firmware[effect.flash.component] = effect.flash.version;
    if (effect.flash.component !== "bmc" || !has("silent-during-update")) return;
    passing.silentFor = SILENT_REQUESTS;
    state.tasks = {};
  }
}

function taskDocument(id: string, { state, message, target }: Omit<Task, "looks">) {
  return {
    ...resource(`${TASKS_PATH}/${id}`, "Task", "v1_4_3", "Task"),
    TaskState: state,
    TaskStatus: state === "Exception" ? "Critical" : "OK",
    Messages: [{ MessageId: `Simulator.1.0.Task${state}`, Message: message }],
    Payload: { TargetUri: target },
  };
}

export function taskEndpoints(bmc: Bmc): Endpoints {
  const look = (id: string, task: Task) => {
    if (bmc.has("new-task-404") && task.looks++ < HIDDEN_LOOKS) return undefined;
    const document = taskDocument(id, task);
    if (task.state === "Running") finish(bmc, task);
    return document;
  };
  const tasks = Object.entries(bmc.state.tasks).map(([id, task]) => [id, { GET: () => look(id, task) }]);
  const monitors = Object.entries(bmc.state.tasks).map(([id, task]) => [
    `${MONITORS_PATH}/${id}`,
    { GET: () => look(id, task), processing: task.state === "Running" || task.state === "Pending" },
  ]);
  return {
    ...Object.fromEntries(monitors),
    [RedfishPath.taskService]: {
      GET: () => ({
        ...resource(RedfishPath.taskService, "TaskService", "v1_1_4", "Task Service"),
        ServiceEnabled: true,
        Tasks: link(TASKS_PATH),
      }),
    },
    ...listed(TASKS_PATH, "Task", Object.fromEntries(tasks)),
  };
}
