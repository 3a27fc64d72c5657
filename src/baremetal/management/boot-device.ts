/** The boot device, read and set on the BMC while the caller waits. */
import type { BootDevice } from "../../bridges/protocol/commands.ts";
import type { Context } from "../../context.ts";
import { invalid } from "../../errors.ts";
import { currentSettings } from "../../settings/store.ts";
import { bmcOf, managesBoot } from "../drivers/bmc-access.ts";
import { requestedBootMode } from "../drivers/instance-info.ts";
import type { Found } from "../nodes/access.ts";
import { nodeLocked } from "../nodes/draft.ts";
import { askBmc, logChange } from "./asking.ts";

/** The `fake` and `noop` interfaces stand for a machine that always tries the network first. */
export async function supportedBootDevices(context: Context, found: Found): Promise<BootDevice[]> {
  const { node } = found;
  if (!managesBoot(node)) return node.management_interface === "noop" ? ["pxe", "disk"] : ["pxe"];
  return (await askBmc(context, found, "boot-device.supported", { bmc: await bmcOf(context.env, node) }))
    .devices;
}

export async function getBootDevice(context: Context, found: Found) {
  const { node } = found;
  if (!managesBoot(node)) return { device: "pxe", persistent: node.management_interface === "noop" };
  return askBmc(context, found, "boot-device.get", { bmc: await bmcOf(context.env, node) });
}

export async function setBootDevice(context: Context, found: Found, device: BootDevice, persistent: boolean) {
  const { node } = found;
  if (node.work) throw nodeLocked(found);
  if (managesBoot(node)) {
    const bmc = await bmcOf(context.env, node);
    // IPMI sets the mode along with the device, so it cannot be left as it is.
    const fallback =
      node.driver === "ipmi" ? (await currentSettings.get(context.db)).default_boot_mode : undefined;
    await askBmc(context, found, "boot-device.set", {
      bmc,
      device,
      persistent,
      bootMode: requestedBootMode(node) ?? fallback,
    });
  } else if (!(await supportedBootDevices(context, found)).includes(device)) {
    throw invalid(`Invalid boot device ${device} specified.`);
  }
  await logChange(context, found, "boot_device_set", { device, persistent });
}
