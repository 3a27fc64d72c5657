import type { OsChoice } from "../../bridges/protocol/os.ts";
import { execFailed } from "../conventions/errors.ts";
import { leniently } from "../disks/volume-steps.ts";
import { lineTo } from "../hosts/calling.ts";
import { readInstance } from "../instances/finding.ts";
import type { Instance } from "../instances/store.ts";
import type { PlanContext } from "../jobs/opcode.ts";
import { defineStep, type StepContext } from "../jobs/step.ts";
import type { PlannedStep } from "../jobs/stored-work.ts";
import { hasScripts } from "./checking.ts";
import { imageOf } from "./cloud-image.ts";
import { describeInstallation } from "./environment.ts";

/** A script or a download may be slow for reasons that cannot be seen from here. */
export const LONG_SECONDS = 24 * 3600;

async function runScript(
  context: StepContext,
  uuid: string,
  script: "create" | "rename",
  variables: { INSTANCE_REINSTALL?: string; OLD_INSTANCE_NAME?: string },
  failed: (name: string, node: string) => string,
): Promise<void> {
  const instance = await readInstance(context, uuid);
  const installation = await describeInstallation(context, instance);
  const args = { installation, script, variables };
  const { problem, output } = await context.command(instance.primary_node, "os.run", args);
  if (problem) {
    const { node } = await lineTo(context, instance.primary_node);
    throw execFailed(`${failed(instance.name, node.name)}: ${problem}`);
  }
  if (output) context.log(`The ${script} script ended with:\n${output}`);
}

export const runCreate = defineStep<{ instance: string; again: boolean }>({
  name: "os.create",
  timeoutSeconds: () => LONG_SECONDS,
  async run(context, { instance, again }) {
    await runScript(context, instance, "create", again ? { INSTANCE_REINSTALL: "1" } : {}, (name, node) =>
      again
        ? `Could not install OS for instance '${name}' on node '${node}'`
        : `Could not add os for instance ${name} on node ${node}`,
    );
    return {};
  },
});

/** A failure is only a warning, since the instance has its new name either way. */
export const runRename = defineStep<{ instance: string; from: string }>({
  name: "os.rename",
  timeoutSeconds: () => LONG_SECONDS,
  async run(context, { instance, from }) {
    const failed = (name: string, node: string) =>
      `Could not run OS rename script for instance ${name} on node ${node} (but the instance has been renamed)`;
    await leniently(
      context,
      true,
      runScript(context, instance, "rename", { OLD_INSTANCE_NAME: from }, failed),
    );
    return {};
  },
});

export const writeImage = defineStep<{ instance: string }>({
  name: "os.write-image",
  timeoutSeconds: () => LONG_SECONDS,
  async run(context, { instance: uuid }) {
    const instance = await readInstance(context, uuid);
    const { disks, ...choice } = await describeInstallation(context, instance);
    const [[disk], image] = [disks, imageOf(choice)];
    if (!disk || !image) throw execFailed(`Instance ${instance.name} no longer has an image or a disk`);
    await context.command(instance.primary_node, "os.write-image", { disk, ...image });
    return {};
  },
});

/** For active disks. As in Ganeti, a new instance that has an image runs no create script. */
export async function installingOs(
  context: PlanContext,
  { uuid: instance, os, primary_node }: Instance,
  choice: OsChoice,
  again: boolean,
): Promise<PlannedStep[]> {
  const hasImage = imageOf(choice) !== undefined;
  const runsScript = (again || !hasImage) && (await hasScripts(context, os, primary_node));
  return [
    ...(hasImage ? [writeImage({ instance })] : []),
    ...(runsScript ? [runCreate({ instance, again })] : []),
  ];
}
