import type { CommandArgs } from "../../bridges/protocol/commands.ts";
import type { Env } from "../../env.ts";
import { invalid } from "../../errors.ts";
import { bridgeOf } from "../conductors/placement.ts";
import { readBootKeys } from "../drivers/driver-info.ts";
import { withInspection } from "../inspection/kernel-arguments.ts";
import { reveal } from "../nodes/secrets.ts";
import type { World } from "../nodes/world.ts";
import type { Purpose } from "../provision/stored-work.ts";

export async function netbootOf(
  env: Env,
  { node, ports, bridges, settings }: World,
  purpose?: Purpose,
): Promise<CommandArgs<"netboot.set">> {
  const macs = ports.filter((port) => port.pxe_enabled).map((port) => port.address);
  if (macs.length === 0) {
    throw invalid(
      `Node ${node.uuid} does not have any port associated with it that has pxe_enabled. Create one with its MAC address.`,
    );
  }
  const keys = readBootKeys(await reveal(env, node, "driver_info"));
  const architecture = node.properties.cpu_arch;
  const forThis = (urls: Record<string, string> = {}) =>
    Object.entries(urls).find(([name]) => name === architecture)?.[1];
  const forRescue = purpose === "rescuing" && (keys.rescue_kernel ?? keys.rescue_ramdisk) !== undefined;
  const kernel = forRescue ? keys.rescue_kernel : (keys.deploy_kernel ?? forThis(keys.deploy_kernel_by_arch));
  const ramdisk = forRescue
    ? keys.rescue_ramdisk
    : (keys.deploy_ramdisk ?? forThis(keys.deploy_ramdisk_by_arch));

  const bridge = bridgeOf(node, bridges);
  if (bridge && !bridge.netboot) {
    throw invalid(
      `Bridge ${bridge.name} cannot boot machines from the network. Add [netboot] to its config.`,
    );
  }
  if ((kernel === undefined) !== (ramdisk === undefined) || (!kernel && !bridge?.netboot?.defaultRamdisk)) {
    throw invalid(
      forRescue
        ? "driver_info needs both rescue_kernel and rescue_ramdisk, or neither."
        : "driver_info needs both deploy_kernel and deploy_ramdisk, unless the bridge's config gives defaults and neither is set.",
    );
  }
  const own = node.instance_info.kernel_append_params;
  return {
    macs,
    dhcp: node.network_interface === "noop" ? undefined : false,
    kernel,
    ramdisk,
    kernelArguments: withInspection(
      typeof own === "string" && own ? own : keys.kernel_append_params,
      settings,
      purpose,
    ),
  };
}
