/**
 * Steps that give a BMC something to boot, and take it back. Ejecting can corrupt a system that runs from the
 * medium, so each looks at the machine's power when it runs.
 */
import * as v from "valibot";
import { randomToken } from "../../secrets/bytes.ts";
import { bmcOf } from "../drivers/bmc-access.ts";
import { readBootKeys } from "../drivers/driver-info.ts";
import { bmcStep } from "../management/bmc-step.ts";
import { ramdiskNetworkData } from "../networking/network-data.ts";
import type { Draft } from "../nodes/draft.ts";
import { reveal } from "../nodes/secrets.ts";
import type { Node } from "../nodes/store.ts";
import { hasConfigDrive } from "../provision/config-drive.ts";
import { when } from "../provision/power-sequences.ts";
import { BRIEF_STEP_SECONDS, type StepContext, type StepsOf } from "../provision/steps/step.ts";
import type { Purpose } from "../provision/stored-work.ts";
import { openBootToken, sealBootToken } from "../ramdisk/session.ts";
import { downloading } from "./downloading.ts";
import { agentSystem, firmwareOf, instanceSystem, kernelArgumentsOf, requireBootFeature } from "./systems.ts";

/** A stored format: add to it, but change nothing in it. With no purpose, a medium is the instance's. */
export type MediaStep =
  | { name: "media-plan"; purpose?: Purpose | undefined }
  | { name: "medium-attach"; purpose?: Purpose | undefined }
  | { name: "medium-attach-disk"; purpose?: Purpose | undefined }
  /** `instance` takes the instance's too from a machine that may not be switched off. */
  | { name: "media-detach"; instance?: true };

/** `boot_media` in `driver_internal_info`: what the BMC may have been given, and which bridge serves it. */
const given = v.object({
  agent: v.boolean(),
  bridge: v.nullable(v.string()),
  disk: v.boolean(),
  /** Where it is absent, the boot interface tells. */
  drive: v.optional(v.picklist(["cdrom", "http"])),
});

export function givenTo(node: Node) {
  const { boot_media } = node.driver_internal_info;
  return v.is(given, boot_media) ? { ...boot_media, drive: boot_media.drive ?? driveOf(node) } : undefined;
}

const driveOf = (node: Node): "cdrom" | "http" =>
  node.boot_interface === "redfish-https" ? "http" : "cdrom";

const resetFollows = ({ work }: Node): boolean =>
  work?.steps.slice(work.at).some((step) => step.name === "power" && step.target === "reset") ?? false;

function runsFromMedia({ node }: StepContext, purpose: Purpose | undefined): boolean {
  const media = givenTo(node);
  if (!media || node.power_state !== "power on") return false;
  // A clean-up that leaves the machine running must not swap its medium, whichever bridge serves that.
  if (node.work?.failure && !resetFollows(node)) return true;
  if (media.bridge !== node.work_bridge || media.drive !== driveOf(node)) return false;
  if (purpose) return media.agent && purpose !== "inspection" && Boolean(node.agent?.callback);
  return !media.agent && node.work?.kind !== "deploy";
}

async function planMedia(context: StepContext, purpose: Purpose | undefined) {
  const { env, node } = context;
  if (runsFromMedia(context, purpose)) return {};
  const disk = purpose
    ? (readBootKeys(node.driver_info).config_via_removable ?? false)
    : hasConfigDrive(node, await reveal(env, node, "instance_info"));
  // An ISO that comes ready has no place for a token, so its agent gets one at its lookup.
  const takesToken = purpose && (disk || (await agentSystem(env, context, purpose, true)).type === "linux");
  const boot_media = { agent: purpose !== undefined, bridge: node.work_bridge, disk, drive: driveOf(node) };
  const old = givenTo(node);
  const drives = [
    ...(old && old.drive !== boot_media.drive ? [old.drive] : []),
    // A config drive that the agent found would be taken for its own.
    ...(old?.disk && !disk ? ["disk" as const] : []),
  ];
  if (drives.length > 0) await context.command("medium.detach", { bmc: await bmcOf(env, node), drives });
  return {
    apply: (draft: Draft) => draft.setInternalInfo({ boot_media }),
    learned: { bootToken: takesToken ? await sealBootToken(context, randomToken()) : undefined },
    discovered: [
      ...when(disk, { name: "medium-attach-disk", purpose }),
      { name: "medium-attach" as const, purpose },
    ],
  };
}

async function bootMedium(context: StepContext, purpose: Purpose | undefined) {
  const { env, db } = context;
  const system = await (purpose ? agentSystem(env, context, purpose, true) : instanceSystem(env, context));
  if (system.type === "iso") return system;
  const network = purpose && (await ramdiskNetworkData(db, context));
  return {
    ...system,
    firmware: await firmwareOf(env, context),
    networkData: network && JSON.stringify(network),
  };
}

const owner = async (context: StepContext, purpose: Purpose | undefined) => ({
  bmc: await bmcOf(context.env, context.node),
  agent: purpose !== undefined,
  token: purpose && (await openBootToken(context)),
  baseUrl: readBootKeys(context.node.driver_info).external_http_url,
});

export const mediaSteps: StepsOf<MediaStep> = {
  "media-plan": {
    label: () => ({ interface: "boot", step: "plan_media" }),
    timeoutSeconds: () => BRIEF_STEP_SECONDS,
    timeoutAdvice: "Check the BMC, and the bridge's log.",
    run: (context, { purpose }) => planMedia(context, purpose),
  },

  "medium-attach": {
    ...downloading,
    label: () => ({ interface: "boot", step: "attach_boot_medium" }),
    run: async (context, { purpose }) =>
      context.command("medium.attach", {
        ...(await owner(context, purpose)),
        drive: driveOf(context.node),
        content: await bootMedium(context, purpose),
      }),
  },

  "medium-attach-disk": {
    ...downloading,
    label: ({ purpose }) => ({
      interface: "boot",
      step: purpose ? "attach_parameters" : "attach_config_drive",
    }),
    run: async (context, { purpose }) =>
      context.command("medium.attach", {
        ...(await owner(context, purpose)),
        drive: "disk",
        content: purpose
          ? { type: "parameters", kernelArguments: kernelArgumentsOf(context, purpose) }
          : { type: "config-drive" },
      }),
  },

  "media-detach": bmcStep("boot.detach_media", async (context, bmc, { instance }) => {
    const { node } = context;
    const media = givenTo(node);
    const isFree = node.power_state !== "power on" || (resetFollows(node) && (instance || media?.agent));
    if (!media || !isFree) return {};
    requireBootFeature(context, "take back boot media");
    await context.command("medium.detach", {
      bmc,
      drives: media.disk ? [media.drive, "disk"] : [media.drive],
    });
    return { apply: (draft) => draft.setInternalInfo({ boot_media: undefined }) };
  }),
};
