/** The steps of the work that is under way, or that failed. */
import { Group, Loader, Progress, Text, VisuallyHidden } from "@mantine/core";
import { Check, Circle, Pause, X } from "lucide-react";
import { Panel } from "../../parts/panel.tsx";
import { RelativeTime } from "../../parts/relative-time.tsx";
import {
  currentStep,
  hasFailed,
  isWorking,
  type MachineDetail,
  type Step,
  sentence,
  stepKindOf,
  titleOfStep,
} from "../machine.ts";

const WORK = { clean: "Cleaning", deploy: "Deployment", service: "Servicing" };

const WITHOUT_STEPS = new Map([
  ["verifying", "Asking the BMC for the power state"],
  ["inspecting", "Reading the hardware"],
  ["inspect wait", "Waiting for the agent's report"],
  ["deleting", "Switching off, and leaving the tenant's networks"],
]);

const MARKS = {
  done: { tone: "good", icon: <Check size={14} /> },
  running: { tone: "busy", icon: <Loader size={14} color="currentColor" /> },
  held: { tone: "warning", icon: <Pause size={14} /> },
  failed: { tone: "bad", icon: <X size={14} /> },
  "to do": { tone: "neutral", icon: <Circle size={6} /> },
};
type Line = { step: Step; mark: keyof typeof MARKS };

function linesOf(machine: MachineDetail): Line[] {
  const kind = stepKindOf(machine);
  const step = currentStep(machine);
  if (!kind || !step) return [];
  const { steps = [], at = null } = machine.driver_internal_info[kind] ?? {};
  const mark = hasFailed(machine) ? "failed" : machine.provision_state.endsWith("hold") ? "held" : "running";
  const marked = (from: number) =>
    steps.map(
      (each, index): Line => ({ step: each, mark: index < from ? "done" : index === from ? mark : "to do" }),
    );
  if (at !== null) return marked(at);
  // A step outside the list comes before a deployment's. In other work it may as well come after, so none is shown.
  return [{ step, mark }, ...(kind === "deploy" ? marked(-1) : [])];
}

/** `brief` leaves the list out, so that it does not push a console or a timeline off the screen. */
export function WorkProgress({ machine, brief }: { machine: MachineDetail; brief: boolean }) {
  const lines = linesOf(machine);
  if (!isWorking(machine) && lines.length === 0) return null;
  const kind = stepKindOf(machine);
  const done = lines.filter(({ mark }) => mark === "done").length;
  const step = currentStep(machine);
  const doing = step ? titleOfStep(step) : (WITHOUT_STEPS.get(machine.provision_state) ?? "Working");

  return (
    <Panel
      title="Progress"
      actions={
        <Text size="xs" c="dimmed">
          {sentence(machine.provision_state)}, <RelativeTime time={machine.provision_updated_at} />
        </Text>
      }
    >
      <Group gap="xs" role="status" wrap="nowrap">
        {lines.length <= 1 && isWorking(machine) && <Loader size={16} />}
        <Text size="sm" fw={600}>
          {kind && `${WORK[kind]}${hasFailed(machine) ? " stopped at" : ""}: `}
          {doing}
        </Text>
      </Group>
      {step?.abort_after && (
        <Text size="sm" c="var(--warning)">
          This step cannot be interrupted. The work is aborted when it ends.
        </Text>
      )}
      {lines.length > 1 && (
        <Progress
          mt="sm"
          size="sm"
          aria-label="Steps done"
          color={hasFailed(machine) ? "red" : undefined}
          value={Math.round((100 * done) / lines.length)}
        />
      )}
      {lines.length > 1 && !brief && (
        <ol className="machine-steps" aria-label="Steps">
          {lines.map(({ step: each, mark }, index) => (
            <li
              key={index}
              data-mark={mark}
              aria-current={mark === "done" || mark === "to do" ? undefined : "step"}
            >
              <span className="tone-icon" data-tone={MARKS[mark].tone}>
                {MARKS[mark].icon}
              </span>
              <span>
                {titleOfStep(each)}
                <VisuallyHidden>, {mark}</VisuallyHidden>
              </span>
              <code>
                {each.interface}.{each.step}
              </code>
            </li>
          ))}
        </ol>
      )}
    </Panel>
  );
}
