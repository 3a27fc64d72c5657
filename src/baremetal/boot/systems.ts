/** What a node boots: the agent, or an instance that is on no disk. Each reader throws if its part is wrong. */
import * as v from "valibot";
import {
  BOOT_FEATURE,
  type BootFirmware,
  type Image,
  type IsoSystem,
  type LinuxSystem,
  type Pull,
} from "../../bridges/protocol/commands.ts";
import type { Env } from "../../env.ts";
import { invalid } from "../../errors.ts";
import type { JsonObject } from "../../json.ts";
import { bridgeOf } from "../conductors/placement.ts";
import { downloadSource, imageUrl, isOci, readBootKeys, readKeys } from "../drivers/driver-info.ts";
import { bootModeOf, readImage } from "../drivers/instance-info.ts";
import { withInspection } from "../inspection/kernel-arguments.ts";
import { reveal } from "../nodes/secrets.ts";
import type { World } from "../nodes/world.ts";
import type { Purpose } from "../provision/stored-work.ts";

export type System = LinuxSystem | IsoSystem;

/** Of a node that does not say. */
export const USUAL_ARCHITECTURE = "x86_64";

const url = v.optional(imageUrl);
const instanceKeys = {
  kernel: url,
  ramdisk: url,
  boot_iso: url,
  ramdisk_kernel_arguments: v.optional(v.string()),
  ramdisk_image_download_source: v.optional(downloadSource),
};

export const bridgeBootsMedia = ({ node, bridges }: World): boolean =>
  bridgeOf(node, bridges)?.features.includes(BOOT_FEATURE) ?? false;

export function requireBootFeature(world: World, task: string): void {
  const bridge = bridgeOf(world.node, world.bridges);
  if (bridge && !bridgeBootsMedia(world))
    throw invalid(
      `Bridge ${bridge.name} cannot ${task}. Upgrade it, and check that its config has [netboot].`,
    );
}

function architectureOf({ node }: World): string {
  const { cpu_arch } = node.properties;
  return typeof cpu_arch === "string" && cpu_arch ? cpu_arch : USUAL_ARCHITECTURE;
}

const entryFor = <Value>(world: World, byArchitecture: Record<string, Value> = {}) =>
  Object.entries(byArchitecture).find(([name]) => name === architectureOf(world))?.[1];

/** `info` is the document that names the URLs, and so holds their secret. */
function pullFor(world: World, info: JsonObject, urls: (string | undefined)[]): Pull {
  if (!urls.some((each) => each && isOci(each))) return undefined;
  requireBootFeature(world, "pull OCI images");
  const { image_pull_secret: secret } = info;
  if (secret && typeof secret !== "string") throw invalid("Invalid image_pull_secret: expected text.");
  return {
    secret: typeof secret === "string" && secret ? secret : undefined,
    architecture: architectureOf(world),
  };
}

async function driverKeys(env: Env, world: World) {
  const info = await reveal(env, world.node, "driver_info");
  const keys = readBootKeys(info);
  const defaults = entryFor(world, world.settings.default_images) ?? {};
  const bootloader = keys.bootloader ?? entryFor(world, keys.bootloader_by_arch) ?? defaults.bootloader;
  return { info, keys, defaults, bootloader };
}

export async function firmwareOf(env: Env, world: World): Promise<BootFirmware> {
  const { bootloader } = await driverKeys(env, world);
  return { bootMode: bootModeOf(world), arm: architectureOf(world) === "aarch64", bootloader };
}

/** In the node's, `%default%` stands for the setting; in the setting, for the bridge's. */
export function kernelArgumentsOf({ node, settings }: World, purpose?: Purpose): string | undefined {
  const own = node.instance_info.kernel_append_params;
  const given = typeof own === "string" && own ? own : readBootKeys(node.driver_info).kernel_append_params;
  const whole = (given ?? "%default%").split("%default%").join(settings.kernel_arguments);
  return withInspection(whole === "%default%" ? undefined : whole, settings, purpose);
}

/** From the first of these to name an image: the node, the settings, the bridge. Rescue's own come before all. */
export async function agentSystem(
  env: Env,
  world: World,
  purpose: Purpose | undefined,
  takesIso: boolean,
): Promise<System> {
  const { info, keys, defaults, bootloader } = await driverKeys(env, world);
  const own = {
    ...keys,
    deploy_kernel: keys.deploy_kernel ?? entryFor(world, keys.deploy_kernel_by_arch),
    deploy_ramdisk: keys.deploy_ramdisk ?? entryFor(world, keys.deploy_ramdisk_by_arch),
    deploy_iso: keys.deploy_iso ?? keys.redfish_deploy_iso,
  };
  const modes = purpose === "rescuing" ? (["rescue", "deploy"] as const) : (["deploy"] as const);
  const {
    mode = "deploy",
    kernel,
    ramdisk,
    iso,
  } = modes
    .flatMap((mode) =>
      [own, defaults].map((source) => ({
        mode,
        kernel: source[`${mode}_kernel`],
        ramdisk: source[`${mode}_ramdisk`],
        iso: takesIso ? source[`${mode}_iso`] : undefined,
      })),
    )
    .find((each) => each.kernel ?? each.ramdisk ?? each.iso) ?? {};
  const pull = pullFor(world, info, iso ? [iso] : [kernel, ramdisk, takesIso ? bootloader : undefined]);
  if (iso) return { type: "iso", url: iso, direct: keys.ramdisk_image_download_source === "http", pull };
  if (kernel ? ramdisk : !ramdisk && bridgeOf(world.node, world.bridges)?.netboot?.defaultRamdisk)
    return { type: "linux", kernel, ramdisk, kernelArguments: kernelArgumentsOf(world, purpose), pull };
  throw invalid(
    mode === "rescue"
      ? "driver_info needs both rescue_kernel and rescue_ramdisk, or neither."
      : `driver_info needs ${takesIso ? "deploy_iso, or " : ""}both deploy_kernel and deploy_ramdisk, unless the ` +
          "setting default_images or the bridge's config gives defaults and neither is set.",
  );
}

/** For the deploy interface `ramdisk`. */
export async function instanceSystem(env: Env, world: World): Promise<System> {
  const info = await reveal(env, world.node, "instance_info");
  const { kernel, ramdisk, boot_iso, ...keys } = readKeys("instance_info", instanceKeys, info);
  if (boot_iso) {
    const source =
      keys.ramdisk_image_download_source ??
      readBootKeys(world.node.driver_info).ramdisk_image_download_source;
    return { type: "iso", url: boot_iso, direct: source === "http", pull: pullFor(world, info, [boot_iso]) };
  }
  if (!kernel || !ramdisk)
    throw invalid(
      "The ramdisk deploy interface needs boot_iso, or both kernel and ramdisk, in instance_info.",
    );
  const words = [
    "root=/dev/ram0 text",
    kernelArgumentsOf(world) ?? "%default%",
    keys.ramdisk_kernel_arguments,
  ];
  const pull = pullFor(world, info, [kernel, ramdisk]);
  return { type: "linux", kernel, ramdisk, kernelArguments: words.join(" ").trim(), pull };
}

/** For the deploy interface `direct`. `info` is the unmasked `instance_info`. */
export function diskImageOf(world: World, info: JsonObject): Image {
  const image = readImage(info);
  return { ...image, pull: pullFor(world, info, [image.url]) };
}
